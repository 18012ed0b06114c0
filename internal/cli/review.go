package cli

import (
	"context"

	"github.com/featreg/featreg/models"
)

type changeArg struct {
	Change int64 `arg:"" help:"The change's number."`
}

// reviewFlags never take the version from the server: a verdict is on what the reviewer saw.
type reviewFlags struct {
	changeArg
	Seen    int    `default:"1" placeholder:"VERSION" help:"The version that you looked at, if the change has been edited."`
	Comment string `short:"m" help:"What to tell its authors."`
	remoteFlags
}

func (f *reviewFlags) review() models.Review {
	return models.Review{Version: f.Seen, Comment: f.Comment}
}

type approveCommand struct{ reviewFlags }

func (c *approveCommand) Run(ctx context.Context, r *remote) error {
	return r.showMoved(r.Approve(ctx, c.Change, c.review()))
}

type rejectCommand struct{ reviewFlags }

func (c *rejectCommand) Run(ctx context.Context, r *remote) error {
	return r.showMoved(r.Reject(ctx, c.Change, c.review()))
}

type withdrawCommand struct {
	changeArg
	Comment string `short:"m" help:"Why."`
	remoteFlags
}

func (c *withdrawCommand) Run(ctx context.Context, r *remote) error {
	return r.showMoved(r.Withdraw(ctx, c.Change, c.Comment))
}

func (r *remote) showMoved(change *models.ChangeDetail, err error) error {
	if err != nil {
		return err
	}
	return r.show(change, func(p *printer) {
		r.status(p, &change.Change)
		p.blockers(change)
	})
}

type revertCommand struct {
	Revision int64 `arg:"" help:"The release to undo."`
	waitFlags
	remoteFlags
}

func (c *revertCommand) Run(ctx context.Context, r *remote) error {
	return c.open(ctx, r, func() (*models.ChangeDetail, error) { return r.Revert(ctx, c.Revision) })
}
