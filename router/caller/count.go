package caller

import (
	"context"
	"errors"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
)

// count counts the table's reads by registration, and keeps their sum for a feature set.
func (t *Table) count(ctx context.Context, view router.View) {
	if errors.Is(ctx.Err(), context.Canceled) { // a caller that hung up says nothing about the registrations
		return
	}
	rows := make([]models.ItemCounts, 0, len(t.Columns))
	for _, column := range t.Columns {
		if outcomes := column.count(); outcomes.Reads > 0 {
			rows = append(rows, models.ItemCounts{ID: column.RegisterID, Outcomes: outcomes})
			t.reads = t.reads.Plus(outcomes)
		}
	}
	view.CountRegistrations(rows)
}

// countSet counts the table as one call for a feature set.
func (t *Table) countSet(view router.View, set *router.FeatureSet) {
	if t.reads.Reads > 0 {
		view.CountSet(set, t.reads.AsOneCall())
	}
}

func (c *Column) count() models.Outcomes {
	if c.Recipe == nil { // it has no keys, since nothing says which sort it takes
		return models.Outcomes{Reads: 1, Errors: 1}.AsOneCall()
	}
	var counts [Skipped + 1]int64
	for _, outcome := range c.Outcomes {
		counts[outcome]++
	}
	return models.Outcomes{
		Reads:         int64(len(c.Outcomes)) - counts[Skipped],
		Misses:        counts[Missing],
		Errors:        counts[Failed],
		Unconvertible: counts[Unconvertible],
	}.AsOneCall()
}
