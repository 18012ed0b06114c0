package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

type healthCommand struct {
	Kind string            `arg:"" optional:"" enum:",datasource,feature,registration,featureset" default:"" help:"datasource, feature, registration or featureset, to show one item's reads."`
	ID   string            `arg:"" optional:"" help:"Its id or name."`
	By   models.HealthStep `enum:"minute,hour" default:"minute" help:"Show its reads by the minute, or by the hour."`
	Team string            `help:"List only this team's items, and those that its feature sets read."`
	limitFlag
	remoteFlags
}

func (c *healthCommand) Run(ctx context.Context, r *remote) error {
	if c.Kind != "" {
		return c.showItem(ctx, r)
	}
	unwell, err := fetchPages(r, c.limitFlag, func(window client.Window) (models.Page[models.Unwell], error) {
		return r.Unwell(ctx, c.Team, window)
	})
	if err != nil {
		return err
	}
	return r.showFound(unwell.Total > 0, unwell, func(p *printer) {
		p.listing("unwell items", unwell.Total, unwellRows(unwell.Items))
	})
}

func (c *healthCommand) showItem(ctx context.Context, r *remote) error {
	if c.ID == "" {
		return errors.New("give the item's id after its kind, as in: featreg health feature 100231")
	}
	ref, err := r.Resolve(ctx, models.Kind(c.Kind), c.ID, 0)
	if err != nil {
		return err
	}
	health, err := r.ItemHealth(ctx, ref, c.By)
	if err != nil {
		return err
	}
	return r.showFound(health.State == models.HealthUnwell, health, func(p *printer) {
		if health.State == models.HealthUnknown {
			p.line("The %s has had too few reads lately to tell how it is.", ref.Message())
		} else {
			p.line("The %s is %s.", ref.Message(), health.State)
		}
		if len(health.Unwell) > 0 {
			p.table(unwellRows(health.Unwell))
		}
		p.line("")
		p.listing(string(c.By)+"s with reads", len(health.Points), pointRows(health.Points, int(c.Limit)))
		for _, mark := range health.Marks {
			p.line("%s  %s", localTime(mark.At), markWords(&mark))
		}
	})
}

func unwellRows(items []models.Unwell) [][]string {
	rows := [][]string{{"ITEM", "TEAM", "SETS", "SINCE", "WHAT", "SUSPECT"}}
	for _, item := range items {
		rows = append(rows, []string{
			item.Title, item.Team, commas(item.Sets), localTime(item.Since),
			item.Message.String(), markWords(item.Suspect),
		})
	}
	return rows
}

// markWords takes nil too.
func markWords(mark *models.HealthMark) string {
	switch {
	case mark == nil:
		return "none"
	case mark.Drift:
		return fmt.Sprintf("drift of %s", mark.Item.Message())
	}
	return fmt.Sprintf("release %d (%s): %s", mark.Revision, mark.Item.Message(), mark.Title)
}

// pointRows lists the latest points first. A limit of 0 lists all.
func pointRows(points []models.HealthPoint, limit int) [][]string {
	rows := [][]string{{"TIME", "READS", "MISSING", "FAILED", "UNCONVERTIBLE"}}
	for _, point := range slices.Backward(points) {
		if limit > 0 && len(rows) > limit {
			break
		}
		share := func(count int64) string { return fmt.Sprintf("%.1f%%", 100*point.Share(count)) }
		rows = append(rows, []string{
			localTime(point.At), number(point.Reads),
			share(point.Misses), share(point.Errors), share(point.Unconvertible),
		})
	}
	return rows
}
