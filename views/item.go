package views

import (
	"cmp"
	"context"
	"strings"

	"github.com/featreg/featreg/models"
)

// ItemDetail is everything that an item's page shows.
type ItemDetail struct {
	// Row.Item is the last version of an item that is Gone.
	Row
	Gone bool
	// Revision is the past revision that is shown, or 0 for now.
	Revision, Latest int64
	CanEdit          bool

	Source     *models.Item // that the item is, or reads from; nil if there is none
	Picture    Branch
	Preview    *Preview // of a registration
	Dependents Rows
	// Deprecations warn of the item, and of what it reads through.
	Deprecations []*models.Item
	Drift        *models.Drift
	Live         *LivePanel    // for those who may propose
	Usage        *models.Usage // of the feature that the item is, or reads
	Pending      []models.Change
	History      models.Page[models.ItemVersion]
}

func (d *ItemDetail) heading(ctx context.Context) string {
	return cmp.Or(d.label(), Sentence(M(ctx, d.Item.Ref().Message())))
}

// inWords says what the item does, or returns "" if its row is too broken to tell.
func (d *ItemDetail) inWords(ctx context.Context) string {
	item, sourceType := d.Item, d.Source.SourceType()
	switch {
	case item.IsLocalFill(FrameOf(ctx).Site):
		return T(ctx, "item.words_local", item.Text(models.ColMapFunc))
	case sourceType == nil || d.Source.Config() == nil:
		return ""
	case item.Kind == models.Datasource:
		words := T(ctx, "item.words_source", sourceType.Name, sourceType.Summary)
		if file := sourceType.ClientFile(item.Config()); file != "" {
			words += T(ctx, "item.words_file", file)
		}
		return words
	case item.Kind == models.Feature && item.Config().Get(models.KeyField) != "":
		return T(ctx, "item.words_feature", sourceType.Name, sourceType.DescribeRead("{id}", d.Source.Config(), item.Config()))
	case item.Kind == models.Registration:
		return T(ctx, "item.words_registration", keyText(item.KeyRule()), d.Parent.Ref(), cmp.Or(item.Text(models.ColMapFunc), "?"))
	}
	return ""
}

func keyText(rule models.KeyRule) string {
	var text strings.Builder
	for _, part := range keyParts(rule) {
		if part.marked {
			part.text = "{" + part.text + "}"
		}
		text.WriteString(part.text)
	}
	return text.String()
}

// fact is a field of an item, named as in a diff.
type fact struct {
	field string
	value models.JSON
}

// factsShown bounds the keys of a JSON column that get a line each. The stored text has them all.
const factsShown = 100

// routerFacts lists the columns that routers read, with the JSON column by key.
func routerFacts(item *models.Item) []fact {
	spec, config := item.Kind.Spec(), item.Config()
	var facts []fact
	for _, column := range spec.Columns {
		if column != spec.Config || len(config) == 0 {
			facts = append(facts, fact{column, item.Field(column)})
		}
	}
	for _, member := range config[:min(len(config), factsShown)] {
		facts = append(facts, fact{spec.Config + "." + member.Key, member.Value})
	}
	return facts
}

func extraFacts(item *models.Item) []fact {
	var facts []fact
	for _, cell := range item.Row {
		if item.Kind.Spec().IsExtra(cell.Column) {
			facts = append(facts, fact{cell.Column, item.Field(cell.Column)})
		}
	}
	return facts
}

// copyURL starts a new item from this one. A feature is copied with its registration, on the guided page.
func copyURL(item *models.Item) string {
	if item.Kind == models.Feature {
		return With(RegisterURL, "copy", ID(item.ID))
	}
	return With(NewItemURL(item.Kind), "copy", ID(item.ID))
}

// addDependentURL starts a feature on a source, or a registration of a feature.
func addDependentURL(item *models.Item) string {
	if item.Kind == models.Datasource {
		return With(RegisterURL, "parent", ID(item.ID))
	}
	return With(NewItemURL(models.Registration), "parent", ID(item.ID))
}

// revertible reports whether going back to a version would change the item.
func (d *ItemDetail) revertible(version models.ItemVersion) bool {
	return d.CanEdit && version.After != nil && (d.Gone || version.Release.Revision != d.Item.Revision)
}

func versionWords(ctx context.Context, version models.ItemVersion) string {
	switch {
	case version.After == nil:
		return T(ctx, "item.version_deleted")
	case version.Before == nil:
		return T(ctx, "item.version_added")
	}
	return N(ctx, "item.version_changed", len(models.EditOf(version.Before, version.After).Diff()))
}

func driftWords(ctx context.Context, drift models.Drift) string {
	switch {
	case drift.Found == nil:
		return T(ctx, "item.drift_deleted")
	case drift.Published == nil:
		return T(ctx, "item.drift_added")
	}
	return T(ctx, "item.drift_changed")
}
