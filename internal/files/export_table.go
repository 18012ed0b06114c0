package files

import (
	"iter"
	"slices"

	"github.com/featreg/featreg/models"
)

// grid is one table of an export.
type grid struct {
	name     string
	headings []string
	// targets has what each column holds. It is nil for kindHeading.
	targets []*target
	// rows yields the item that a row is about, and its cells. The slice is reused.
	rows iter.Seq2[models.Ref, []string]
}

// columnsOf looks up what each heading sets on a kind, which is nil where the kind has no such field.
func (x *export) columnsOf(kind models.Kind, headings []string) []*target {
	all := targetsOf(x.catalog, kind)
	targets := make([]*target, len(headings))
	for i, heading := range headings {
		if t := all[heading]; t != nil && t.shape != shapeIgnored && (t.setting == nil || x.options.Sheet) {
			targets[i] = t
		}
	}
	return targets
}

// fill writes an item's fields into the cells that are its own.
func (x *export) fill(cells []string, targets []*target, item *models.Item) {
	for i, t := range targets {
		switch {
		case t == nil:
		case t.shape == shapeLabels:
			cells[i] = x.refersToCell(item)
		case t.setting != nil:
			cells[i] = t.toCell(item.Config().Get(t.setting.Key))
		default:
			cells[i] = t.toCell(item.Field(t.name))
		}
	}
}

// itemGrid has a row for each item of some kinds. With several, its first column tells them apart.
func (x *export) itemGrid(kinds []models.Kind) grid {
	headings := x.fieldsOf(kinds[0])
	if len(kinds) > 1 {
		headings = x.mixedHeadings(kinds)
	}
	headings = x.withRefersTo(headings)
	rows := func(yield func(models.Ref, []string) bool) {
		for _, kind := range kinds {
			targets := x.columnsOf(kind, headings)
			cells := make([]string, len(headings))
			if len(kinds) > 1 {
				cells[0] = string(kind)
			}
			for item := range x.items(kind) {
				x.fill(cells, targets, item)
				if !yield(item.Ref(), cells) {
					return
				}
			}
		}
	}
	return grid{name: kinds[0].Spec().Plural, headings: headings, targets: x.columnsOf(kinds[0], headings), rows: rows}
}

// mixedHeadings head a table of several kinds: ids and name, then what routers read, then the rest.
func (x *export) mixedHeadings(kinds []models.Kind) []string {
	headings := []string{kindHeading, models.ColSourceID, models.ColFeatureID, models.ColRegisterID, models.FieldName}
	for _, kind := range kinds {
		headings = append(headings, kind.Spec().Columns...)
	}
	for _, kind := range kinds {
		headings = append(headings, x.fieldsOf(kind)...)
	}
	return withoutRepeats(headings)
}

func (x *export) withRefersTo(headings []string) []string {
	if x.hasRefersTo() {
		return append(headings, refersToField)
	}
	return headings
}

// header is a grid's first row: its headings, and then the export's note.
func (x *export) header(g grid) []string {
	if x.note == nil {
		return g.headings
	}
	return append(slices.Clone(g.headings), x.note.heading())
}
