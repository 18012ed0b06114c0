package cli

import (
	"context"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type releasesCommand struct {
	Flagged bool `help:"Only emergency releases that nobody has reviewed."`
	periodFlags
	Team string `help:"Only those that edited an item of this team."`
	Set  string `name:"featureset" placeholder:"NAME" help:"Only those that edited this feature set, or what it read through at the time."`
	limitFlag
	remoteFlags
}

func (c *releasesCommand) Run(ctx context.Context, r *remote) error {
	since, until, err := c.period()
	if err != nil {
		return err
	}
	filter := client.ReleaseFilter{Flagged: c.Flagged, Since: since, Until: until, Team: c.Team, Set: c.Set}
	found, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Release], error) {
		return r.FindReleases(ctx, filter, window)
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
