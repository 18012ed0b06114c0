package cli

import (
	"context"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type releasesCommand struct {
	Flagged bool `help:"Only emergency releases that nobody has reviewed."`
	limitFlag
	remoteFlags
}

func (c *releasesCommand) Run(ctx context.Context, r *remote) error {
	found, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Release], error) {
		return r.ReleasePage(ctx, c.Flagged, window)
	})
	if err != nil {
		return err
	}
	return r.show(found, func(p *printer) { p.listing("releases", found.Total, releaseRows(found.Items)) })
}

func releaseRows(releases []models.Release) [][]string {
	rows := [][]string{{"REVISION", "ITEMS", "PUBLISHER", "PUBLISHED", "TITLE"}}
	for _, release := range releases {
		rows = append(rows, []string{
			number(release.Revision), tallySigns(release.Tally),
			release.Publisher, localTime(release.At), release.Title,
		})
	}
	return rows
}

type revertCommand struct {
	Revision int64 `arg:"" help:"The release to undo."`
	waitFlags
	remoteFlags
}

func (c *revertCommand) Run(ctx context.Context, r *remote) error {
	return c.open(ctx, r, func() (*models.ChangeDetail, error) { return r.Revert(ctx, c.Revision) })
}
