package cli

import (
	"context"
	"errors"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type driftCommands struct {
	Check   driftCheckCommand   `cmd:"" default:"withargs" help:"Show the rows that were edited with SQL (exit code 2). Plain \"drift\" does the same."`
	Adopt   driftAdoptCommand   `cmd:"" help:"Open a change that keeps what the tables hold."`
	PutBack driftPutBackCommand `cmd:"" help:"Open a change that restores what was published."`
}

type driftCheckCommand struct{ remoteFlags }

func (c *driftCheckCommand) Run(ctx context.Context, r *remote) error {
	done := r.progress("Comparing")
	drifts, err := r.Drift(ctx)
	done()
	if err != nil {
		return err
	}
	page := models.Page[models.Drift]{Items: drifts, Total: len(drifts)}
	return r.showFound(len(drifts) > 0, page, func(p *printer) { p.drifts(drifts) })
}

func (p *printer) drifts(drifts []models.Drift) {
	if len(drifts) == 0 {
		p.line("No drift.")
		return
	}
	edits := make([]models.Edit, len(drifts))
	for i, drift := range drifts {
		edits[i] = drift.Edit()
		p.edit(edits[i], drift.Diff)
	}
	tally := models.TallyOf(edits)
	p.line("Drift: %d added, %d changed and %d deleted with SQL.", tally.Added, tally.Changed, tally.Deleted)
	p.line("`featreg drift adopt` keeps these edits; `featreg drift put-back` undoes them.")
	if drifts[0].Seen != "" { // an older registry gives none
		p.line("With --seen %s, either refuses if the tables have changed again.", models.SeenOfDrifts(drifts))
	}
}

// settleFlags pick drifted items.
type settleFlags struct {
	Kind models.Kind `arg:"" optional:"" enum:",datasource,feature,registration" default:"" help:"datasource, feature or registration. Without it, all that has drifted."`
	IDs  []string    `arg:"" optional:"" name:"id" help:"The items of that kind, by id or name."`
	Seen seenCode    `placeholder:"CODE" help:"Refuse if the drift has changed since \"featreg drift\" printed this."`
	waitFlags
	remoteFlags
}

// settleCall opens a change that adopts the drift of some items, or puts them back.
type settleCall func(context.Context, []models.Ref) (*models.ChangeDetail, error)

func (f *settleFlags) settle(ctx context.Context, r *remote, call settleCall) error {
	if f.Kind != "" && len(f.IDs) == 0 {
		return errors.New("give the ids after the kind, or neither for all that has drifted")
	}
	items, err := r.resolveAll(ctx, f.Kind, f.IDs)
	if err != nil {
		return err
	}
	guarded := client.WithSeen(ctx, models.Seen(f.Seen))
	return f.open(ctx, r, func() (*models.ChangeDetail, error) { return call(guarded, items) })
}

type driftAdoptCommand struct{ settleFlags }

func (c *driftAdoptCommand) Run(ctx context.Context, r *remote) error {
	return c.settle(ctx, r, r.AdoptDrift)
}

type driftPutBackCommand struct{ settleFlags }

func (c *driftPutBackCommand) Run(ctx context.Context, r *remote) error {
	return c.settle(ctx, r, r.PutBackDrift)
}
