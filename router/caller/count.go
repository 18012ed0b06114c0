package caller

import (
	"context"
	"errors"
	"slices"

	"github.com/featreg/featreg/router"
)

// count counts the table's reads by registration, and keeps their sum for a feature set.
func (t *Table) count(ctx context.Context, view router.View) {
	// A caller that hung up says nothing about the registrations.
	if view.IsTrial() || errors.Is(ctx.Err(), context.Canceled) {
		return
	}
	// A few columns at a time, so that the rows need no memory from the heap.
	const columnsAtOnce = 64
	var rows [columnsAtOnce]router.ItemReads
	for columns := range slices.Chunk(t.Columns, columnsAtOnce) {
		filled := 0
		for _, column := range columns {
			row := &rows[filled]
			column.count(row)
			if row.Reads == 0 {
				continue
			}
			filled++
			t.reads.Reads += row.Reads
			t.reads.Misses += row.Misses
			t.reads.Errors += row.Errors
			t.reads.Unconvertible += row.Unconvertible
		}
		view.CountRegistrations(rows[:filled])
	}
}

// countSet counts the table as one call for a feature set.
func (t *Table) countSet(view router.View, set *router.FeatureSet) {
	if t.reads.Reads > 0 {
		t.reads.ID = set.ID
		view.CountSet(t.reads)
	}
}

func (c *Column) count(row *router.ItemReads) {
	*row = router.ItemReads{ID: c.RegisterID}
	if c.Recipe == nil { // it has no keys, since nothing says which sort it takes
		row.Reads, row.Errors = 1, 1
		return
	}
	if c.Err == nil { // so each value was found or missing, and that is quicker to count
		var found int64
		for _, outcome := range c.Outcomes {
			found += int64(outcome) // Missing is 0, and Found is 1
		}
		row.Reads = int64(len(c.Outcomes))
		row.Misses = row.Reads - found
		return
	}
	var counts [Skipped + 1]int64
	for _, outcome := range c.Outcomes {
		counts[outcome]++
	}
	row.Reads = int64(len(c.Outcomes)) - counts[Skipped]
	row.Misses, row.Errors, row.Unconvertible = counts[Missing], counts[Failed], counts[Unconvertible]
}
