package files

import (
	"iter"
	"slices"

	"github.com/featreg/featreg/models"
)

// featureGrid has a row for each feature, or one for each of its registrations if it has several. The registrations
// with no feature in the export, such as LOCAL_FILL ones, come last.
func (x *export) featureGrid() grid {
	headings := x.withRefersTo(x.featureHeadings())
	ofFeature := x.columnsOf(models.Feature, headings)
	alone := x.columnsOf(models.Registration, headings)
	besideFeature := slices.Clone(alone)
	targets := slices.Clone(alone)
	for i, t := range ofFeature {
		if t != nil { // a field that both have is the feature's
			targets[i] = t
			besideFeature[i] = nil
		}
		if slices.Contains(headings, registrationPrefix+headings[i]) {
			alone[i] = nil
		}
	}
	rows := func(yield func(models.Ref, []string) bool) {
		registrations := byFeature(x.items(models.Registration), x.catalog.Site)
		cells := make([]string, len(headings))
		for feature := range x.items(models.Feature) {
			clear(cells)
			x.fill(cells, ofFeature, feature)
			if len(registrations[feature.ID]) == 0 && !yield(feature.Ref(), cells) {
				return
			}
			for _, registration := range registrations[feature.ID] {
				x.fill(cells, besideFeature, registration)
				if !yield(feature.Ref(), cells) {
					return
				}
			}
			delete(registrations, feature.ID)
		}
		for registration := range x.items(models.Registration) {
			if feature, ok := registration.Parent(x.catalog.Site); ok && registrations[feature.ID] == nil {
				continue // it stands beside its feature
			}
			clear(cells)
			x.fill(cells, alone, registration)
			if !yield(registration.Ref(), cells) {
				return
			}
		}
	}
	return grid{name: models.Feature.Spec().Plural, headings: headings, targets: targets, rows: rows}
}

// featureHeadings are the usual fields of a feature and its registration, with the site's own columns.
func (x *export) featureHeadings() []string {
	headings := []string{
		models.ColFeatureID, models.FieldName, models.ColSourceID, models.KeyField, models.ColRegisterID,
		models.ColKeyType, models.ColKeyPrefix, models.ColKeySuffix, models.ColMapFunc, models.ColRegisterType,
	}
	for _, kind := range []models.Kind{models.Feature, models.Registration} {
		for _, column := range x.catalog.Schema.Table(kind).Extras() {
			if column.Upkeep == "" {
				headings = append(headings, sheetHeading(x.catalog.Schema, kind, column.Name))
			}
		}
	}
	headings = append(headings, models.FieldDescription, models.FieldTeam, models.FieldOwner, models.FieldTags)
	return withoutRepeats(headings)
}

// byFeature groups registrations by the id of their feature.
func byFeature(registrations iter.Seq[*models.Item], site models.Assumptions) map[int64][]*models.Item {
	groups := map[int64][]*models.Item{}
	for registration := range registrations {
		if feature, ok := registration.Parent(site); ok {
			groups[feature.ID] = append(groups[feature.ID], registration)
		}
	}
	return groups
}
