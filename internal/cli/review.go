package cli

import (
	"context"

	"github.com/featreg/featreg/models"
)

type changeArg struct {
	Change int64 `arg:"" help:"The change's number."`
}

// reviewFlags are for approving and rejecting. They never take the version from the registry,
// because a verdict is on what the reviewer saw.
type reviewFlags struct {
	changeArg
	Seen    int    `default:"1" placeholder:"VERSION" help:"The version that you looked at, if the change has been edited."`
	Comment string `short:"m" help:"What to tell its authors."`
	remoteFlags
}

func (f *reviewFlags) review() models.Review {
	return models.Review{Version: f.Seen, Comment: f.Comment}
}

type approveCommand struct {
	reviewFlags
	Accept      string `placeholder:"REASON" help:"Also accept the differences that the change's replay has found."`
	Differences string `placeholder:"CODE" help:"Accept them only if they are still those for which featreg replay printed this code."`
}

func (c *approveCommand) Run(ctx context.Context, r *remote) error {
	review := c.review()
	review.Accept = c.Accept
	review.Unaccepted = c.Differences
	return r.showStatus(r.Approve(ctx, c.Change, review))
}

type rejectCommand struct{ reviewFlags }

func (c *rejectCommand) Run(ctx context.Context, r *remote) error {
	return r.showStatus(r.Reject(ctx, c.Change, c.review()))
}

type withdrawCommand struct {
	changeArg
	Comment string `short:"m" help:"Why."`
	remoteFlags
}

func (c *withdrawCommand) Run(ctx context.Context, r *remote) error {
	return r.showStatus(r.Withdraw(ctx, c.Change, c.Comment))
}

// showStatus takes the answer of a call that moved a change on, and says where the change now is.
func (r *remote) showStatus(change *models.ChangeDetail, err error) error {
	if err != nil {
		return err
	}
	return r.show(change, func(p *printer) {
		r.status(p, &change.Change)
		p.blockers(change)
	})
}
