package cli

import (
	"context"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// itemArg names one item.
type itemArg struct {
	Kind models.Kind `arg:"" enum:"datasource,feature,registration,featureset" help:"datasource, feature, registration or featureset."`
	Item string      `arg:"" name:"id" help:"Its id or name."`
}

type historyCommand struct {
	itemArg
	Own bool `help:"Leave out the edits to what it reads through."`
	limitFlag
	remoteFlags
}

func (c *historyCommand) Run(ctx context.Context, r *remote) error {
	ref, err := r.Resolve(ctx, c.Kind, c.Item, 0)
	if err != nil {
		return err
	}
	found, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.ItemVersion], error) {
		return r.VersionPage(ctx, ref, !c.Own, window)
	})
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) {
		for _, version := range found.Items {
			p.version(version)
		}
		if len(found.Items) < found.Total {
			p.line("%d of %d releases; --limit 0 shows all.", len(found.Items), found.Total)
		}
	})
}

func (p *printer) version(version models.ItemVersion) {
	release := version.Release
	p.line("release %d  %s  %s  %s", release.Revision, localTime(release.At), release.Publisher, release.Title)
	if version.IsOwn() {
		p.fields(version.Edit().Diff())
		p.line("")
	}
	p.edits(version.Upstream)
	if more := version.UpstreamTotal - len(version.Upstream); more > 0 {
		p.line("It also edited %d more that this reads through.", more)
		p.line("")
	}
}

type revertItemCommand struct {
	itemArg
	To int64 `required:"" placeholder:"REVISION" help:"The revision to take it back to."`
	waitFlags
	remoteFlags
}

func (c *revertItemCommand) Run(ctx context.Context, r *remote) error {
	ref, err := r.Resolve(ctx, c.Kind, c.Item, 0)
	if models.CodeOf(err) == models.NotFound { // it may have been deleted since
		ref, err = r.Resolve(ctx, c.Kind, c.Item, c.To)
	}
	if err != nil {
		return err
	}
	return c.open(ctx, r, func() (*models.ChangeDetail, error) { return r.RevertItem(ctx, ref, c.To) })
}

type compareCommand struct {
	From int64 `arg:"" help:"A revision. 0 is the empty catalog."`
	To   int64 `arg:"" help:"Another revision."`
	remoteFlags
}

func (c *compareCommand) Run(ctx context.Context, r *remote) error {
	edits, err := client.Collect(r.Compare(ctx, c.From, c.To))
	if err != nil {
		return err
	}
	return r.showFound(len(edits) > 0, models.Page[models.Edit]{Items: edits, Total: len(edits)}, func(p *printer) {
		p.edits(edits)
		p.line("From revision %d to %d: %s.", c.From, c.To, tallySigns(models.TallyOf(edits)))
	})
}

type signOffCommand struct {
	Revision int64  `arg:"" help:"The emergency release."`
	Comment  string `short:"m" help:"What you found."`
	remoteFlags
}

func (c *signOffCommand) Run(ctx context.Context, r *remote) error {
	release, err := r.SignOff(ctx, c.Revision, c.Comment)
	if err != nil {
		return err
	}
	return r.show(release, func(p *printer) { p.line("Release %d is signed off.", release.Revision) })
}

type auditCommand struct {
	Actor   string `placeholder:"NAME" help:"Only what this person did."`
	Action  string `help:"Only this action, such as change.approved, or this group, such as change."`
	Subject string `help:"Only what was done to this, such as change/12."`
	periodFlags
	CSV bool `help:"Write all that match as CSV."`
	limitFlag
	remoteFlags
}

func (c *auditCommand) Run(ctx context.Context, r *remote) error {
	filter, err := c.filter()
	if err != nil {
		return err
	}
	if c.CSV {
		return r.ExportAudit(ctx, filter, r.con.out)
	}
	found, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.AuditEntry], error) {
		return r.AuditPage(ctx, filter, window)
	})
	if err != nil {
		return err
	}
	rows := [][]string{{"TIME", "ACTOR", "ACTION", "SUBJECT", "DETAIL"}}
	for _, entry := range found.Items {
		rows = append(rows, []string{localTime(entry.At), entry.Actor, entry.Action, entry.Subject, entry.Detail})
	}
	return r.show(found, func(p *printer) { p.listing("entries", found.Total, rows) })
}

func (c *auditCommand) filter() (filter client.AuditFilter, err error) {
	filter = client.AuditFilter{Actor: c.Actor, Action: c.Action, Subject: c.Subject}
	filter.Since, filter.Until, err = c.period()
	return filter, err
}
