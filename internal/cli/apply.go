package cli

import (
	"context"
	"errors"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/models"
)

// importFlags name some files, and say how to read them.
type importFlags struct {
	Files     []string `arg:"" name:"file" predictor:"file" help:"YAML, JSON, CSV or xlsx files, or folders of them."`
	Prune     bool     `help:"Delete the items that the files leave out."`
	Team      string   `help:"Prune only in this team. New items that name no team join it."`
	Tag       string   `help:"Prune only items with this tag. New items get it."`
	Overwrite bool     `help:"Let an export undo what was published after it was made."`
	Encoding  string   `placeholder:"NAME" help:"That of text files, such as gb18030. The default is UTF-8."`
}

func (f *importFlags) options() models.ImportOptions {
	return models.ImportOptions{
		Scope:     models.Scope{Team: f.Team, Tag: f.Tag},
		Prune:     f.Prune,
		Overwrite: f.Overwrite,
		Encoding:  f.Encoding,
	}
}

type planCommand struct {
	importFlags
	remoteFlags
}

func (c *planCommand) Run(ctx context.Context, r *remote) error {
	inputs, err := files.Load(c.Files...)
	if err != nil {
		return err
	}
	done := r.progress("Planning")
	plan, err := r.PlanFiles(ctx, inputs, c.options())
	done()
	if err != nil {
		return err
	}
	if err := r.show(plan, func(p *printer) { p.plan(plan) }); err != nil {
		return err
	}
	if plan.Failed() {
		return errors.New("the files cannot be applied")
	}
	if len(plan.Edits) > 0 {
		return errFound
	}
	return nil
}

func (p *printer) plan(plan *models.FilePlan) {
	p.edits(plan.Edits)
	p.rowMatches(plan)
	p.findings(plan.Checks)
	p.conflicts(plan.Conflicts)
	if plan.Failed() {
		return
	}
	if len(plan.Edits) == 0 {
		p.line("No difference from revision %d.", plan.Revision)
		return
	}
	p.line("Plan: %s.", tallyWords(plan.Tally))
	if plan.Seen != "" { // an older registry gives none
		p.line("To apply this plan and no other, give `featreg apply` the same arguments and --seen %s.", plan.Seen)
	}
}

type applyCommand struct {
	importFlags
	Title       string   `help:"The change's title. The default names the first file."`
	Description string   `help:"Why the change is made, for its reviewers."`
	Seen        seenCode `placeholder:"CODE" help:"Refuse unless the files still do what \"featreg plan\" showed with this code."`
	waitFlags
	remoteFlags
}

func (c *applyCommand) Run(ctx context.Context, r *remote) error {
	inputs, err := files.Load(c.Files...)
	if err != nil {
		return err
	}
	options := c.options()
	options.Title = c.Title
	options.Description = c.Description
	done := r.progress("Applying")
	imported, err := r.ApplyFiles(client.WithSeen(ctx, models.Seen(c.Seen)), inputs, options)
	done()
	if err != nil {
		return err
	}
	r.tell(func(p *printer) { p.findings(imported.Checks) })
	if imported.Change == nil {
		return r.show(imported, func(p *printer) { p.line("No difference, so no change was opened.") })
	}
	return c.follow(ctx, r, imported.Change, imported)
}
