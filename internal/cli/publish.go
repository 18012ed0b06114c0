package cli

import (
	"context"

	"github.com/featreg/featreg/models"
)

type publishCommand struct {
	changeArg
	Emergency string `placeholder:"REASON" help:"Publish without approval, as an admin. The release is flagged until someone else reviews it."`
	remoteFlags
}

func (c *publishCommand) Run(ctx context.Context, r *remote) error {
	release, err := during(r, "Publishing", func() (models.Release, error) {
		return r.Publish(ctx, c.Change, models.Publication{Emergency: c.Emergency != "", Reason: c.Emergency})
	})
	if err != nil {
		return err
	}
	return r.show(release, func(p *printer) {
		r.status(p, &models.Change{ID: c.Change, Status: models.Published, Revision: release.Revision})
	})
}
