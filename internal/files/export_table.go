package files

import (
	"encoding/csv"
	"io"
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
	all := targetsOf(x.catalog.Schema.Table(kind), x.catalog.Site)
	targets := make([]*target, len(headings))
	for i, heading := range headings {
		if t := all[heading]; t != nil && t.shape != shapeIgnored && (t.setting == nil || x.options.Sheet) {
			targets[i] = t
		}
	}
	return targets
}

// fill writes an item's fields into the cells that are its own.
func fill(cells []string, targets []*target, item *models.Item) {
	for i, t := range targets {
		switch {
		case t == nil:
		case t.setting != nil:
			cells[i] = t.toCell(item.Config().Get(t.setting.Key))
		default:
			cells[i] = t.toCell(item.Field(t.name))
		}
	}
}

// itemGrid has a row for each item of some kinds. With several, its first column tells them apart.
func (x *export) itemGrid(kinds []models.Kind) grid {
	g := grid{name: kinds[0].Spec().Plural, headings: x.fieldsOf(kinds[0])}
	if len(kinds) > 1 {
		g.headings = []string{kindHeading, models.ColSourceID, models.ColFeatureID, models.ColRegisterID, models.FieldName}
		for _, kind := range kinds {
			g.headings = append(g.headings, kind.Spec().Columns...)
		}
		for _, kind := range kinds {
			g.headings = append(g.headings, x.fieldsOf(kind)...)
		}
		g.headings = unique(g.headings)
	}
	g.targets = x.columnsOf(kinds[0], g.headings)
	g.rows = func(yield func(models.Ref, []string) bool) {
		for _, kind := range kinds {
			targets, cells := x.columnsOf(kind, g.headings), make([]string, len(g.headings))
			cells[0] = string(kind) // unless the first column is the id
			for item := range x.items(kind) {
				if fill(cells, targets, item); !yield(item.Ref(), cells) {
					return
				}
			}
		}
	}
	return g
}

// featureGrid has a row for each feature, or one for each of its registrations if it has several.
func (x *export) featureGrid() grid {
	g := grid{name: models.Feature.Spec().Plural, headings: []string{
		models.ColFeatureID, models.FieldName, models.ColSourceID, models.KeyField,
		models.ColRegisterID, models.ColKeyType, models.ColKeyPrefix, models.ColKeySuffix, models.ColMapFunc,
	}}
	for _, kind := range []models.Kind{models.Feature, models.Registration} {
		for _, column := range x.catalog.Schema.Table(kind).Extras() {
			if column.Required() {
				g.headings = append(g.headings, column.Name)
			}
		}
	}
	g.headings = unique(append(g.headings, models.FieldDescription, models.FieldTeam, models.FieldOwner, models.FieldTags))
	ofFeature, ofRegistration := x.columnsOf(models.Feature, g.headings), x.columnsOf(models.Registration, g.headings)
	g.targets = slices.Clone(ofRegistration)
	for i, t := range ofFeature {
		if t != nil {
			g.targets[i], ofRegistration[i] = t, nil
		}
	}
	g.rows = func(yield func(models.Ref, []string) bool) {
		registrations, cells := x.registrationsByFeature(), make([]string, len(g.headings))
		for feature := range x.items(models.Feature) {
			clear(cells)
			fill(cells, ofFeature, feature)
			if len(registrations[feature.ID]) == 0 && !yield(feature.Ref(), cells) {
				return
			}
			for _, registration := range registrations[feature.ID] {
				if fill(cells, ofRegistration, registration); !yield(feature.Ref(), cells) {
					return
				}
			}
		}
	}
	return g
}

func (x *export) registrationsByFeature() map[int64][]*models.Item {
	byFeature := map[int64][]*models.Item{}
	for registration := range x.items(models.Registration) {
		if feature, ok := registration.Parent(x.catalog.Site); ok {
			byFeature[feature.ID] = append(byFeature[feature.ID], registration)
		}
	}
	return byFeature
}

func (x *export) header(g grid) []string {
	if x.stamp == nil {
		return g.headings
	}
	return append(slices.Clone(g.headings), x.stamp.heading())
}

func (x *export) writeCSV(out io.Writer) error {
	g := x.itemGrid(x.kinds)
	if x.options.Sheet {
		g = x.featureGrid()
	}
	// Without the mark, Excel reads UTF-8 in the system's code page.
	if _, err := io.WriteString(out, byteOrderMark); err != nil {
		return err
	}
	records, header := csv.NewWriter(out), x.header(g)
	if err := records.Write(header); err != nil {
		return err
	}
	record := make([]string, len(header))
	for _, cells := range g.rows {
		copy(record, cells)
		if err := records.Write(record); err != nil {
			return err
		}
	}
	records.Flush()
	return records.Error()
}
