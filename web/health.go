package web

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/health"
	"github.com/featreg/featreg/views/items"
	"github.com/featreg/featreg/views/members"
)

// addHealth gives an item's page its chart, what makes it unwell, and the health of a set's members.
func (s *server) addHealth(r *request, detail *items.Detail) error {
	ref := detail.Item.Ref()
	period := health.PeriodNamed(r.QueryParam(health.PeriodParam))
	series, err := s.Health.ItemHealth(r.ctx, r.actor, ref, period.By)
	if err != nil {
		return err
	}
	detail.Health = health.NewChart(series, period)
	if series.State == models.HealthUnwell {
		detail.Outages, err = s.Health.Outages(r.ctx, r.actor, &ref)
		if err != nil {
			return err
		}
	}
	if detail.Set == nil {
		return nil
	}
	var shown []models.Ref
	for _, member := range detail.Set.Members.Items {
		shown = append(shown, member.Ref())
	}
	detail.Set.Health, err = s.Health.HealthOf(r.ctx, r.actor, shown)
	return err
}

// addRowsHealth leaves a list of the past without health, which is only known of the present.
func (r *request) addRowsHealth(rows *items.Rows) (err error) {
	if rows.Revision != 0 {
		return nil
	}
	var shown []models.Ref
	for _, row := range rows.Rows {
		shown = append(shown, row.Item.Ref())
	}
	rows.Health, err = r.server.Health.HealthOf(r.ctx, r.actor, shown)
	return err
}

// sortByHealth puts some of a set's members in the order that the list of registrations gives them.
func (b browsed) sortByHealth(r *request, set int64, some []members.Member) error {
	query := catalog.Query{Kind: models.Registration, Set: set, Sort: catalog.ByHealth, Limit: models.MaxSetMembers}
	if err := r.server.Health.ResolveQuery(r.ctx, r.actor, &query); err != nil {
		return err
	}
	places := map[int64]int{}
	for place, entry := range b.Find(query).Entries {
		places[entry.ID] = place
	}
	slices.SortStableFunc(some, func(a, b members.Member) int { return cmp.Compare(places[a.ID], places[b.ID]) })
	return nil
}
