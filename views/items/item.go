package items

import (
	"cmp"
	"context"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/health"
	"github.com/featreg/featreg/views/reads"
	"github.com/featreg/featreg/views/ui"
)

// Detail is everything that an item's page shows.
type Detail struct {
	Row
	// Gone is set if the item does not exist at the revision that is shown. Row then holds its last version.
	Gone bool
	// Revision is the past revision that is shown, or 0 for now.
	Revision int64
	// Latest is the published revision.
	Latest  int64
	CanEdit bool

	// Source is the data source that the item is, or reads from. It is nil if there is none.
	Source  *models.Item
	Picture Branch
	// Preview is set for a registration.
	Preview    *reads.Preview
	Dependents Rows
	// Set is set for a feature set, and Sets are those that depend on any other item.
	Set  *SetDetail
	Sets Rows
	// Deprecations lists the item, and what it reads through, where they are deprecated.
	Deprecations []*models.Item
	Drift        *models.Drift
	// Live is set for readers who may propose.
	Live *reads.LivePanel
	// Health is nil for a past revision. Outages are those that make the item unwell.
	Health  *health.Chart
	Outages []models.Outage
	// Usage is that of the feature that the item is, or reads.
	Usage *models.Usage
	// Pending are the open changes that edit the item.
	Pending []models.Change
	History models.Page[models.ItemVersion]
}

func (d *Detail) heading(ctx context.Context) string {
	if label := d.label(); label != "" {
		return label
	}
	return i18n.Sentence(ctx, d.Item.Ref().Message())
}

// inWords says what the item does, or returns "" if its row is too broken to tell.
func (d *Detail) inWords(ctx context.Context) string {
	item := d.Item
	sourceType := d.Source.SourceType()
	switch {
	case item.IsLocalFill(ui.FrameOf(ctx).Site):
		return i18n.T(ctx,
			"The calling app fills this itself, with the loader %s. No router is called.", item.Text(models.ColMapFunc),
		)
	case sourceType == nil || d.Source.Config() == nil:
		return ""
	case item.Kind == models.Datasource:
		words := i18n.T(ctx, "A %s source. %s", sourceType.Name, sourceType.Summary)
		if file := sourceType.ClientFile(item.Config()); file != "" {
			words += i18n.T(ctx, " Routers need the file %s.", file)
		}
		return words
	case item.Kind == models.Feature && item.Config().Get(models.KeyField) != "":
		read := sourceType.DescribeRead("{id}", d.Source.Config(), item.Config())
		return i18n.T(ctx, "Kept in %s. For each id, a router will %s.", sourceType.Name, read)
	case item.Kind == models.Registration:
		mapFunc := cmp.Or(item.Text(models.ColMapFunc), "?")
		return i18n.T(ctx,
			"The calling app builds the id %s, asks the router for %s, and converts the answer with %s.",
			ui.KeyText(item.KeyRule()),
			d.Parent.Ref(),
			mapFunc,
		)
	}
	return ""
}

// fact is a field of an item with its value. The field is named as in a diff.
type fact struct {
	field string
	value models.JSON
}

// factsShown bounds the keys of a JSON column that get a line each. The stored text has them all.
const factsShown = 100

// routerFacts lists the columns that routers read, with the JSON column by key.
func routerFacts(item *models.Item) []fact {
	spec := item.Kind.Spec()
	config := item.Config()
	var facts []fact
	for _, column := range spec.Columns {
		if column != spec.Config || len(config) == 0 {
			facts = append(facts, fact{field: column, value: item.Field(column)})
		}
	}
	for _, member := range ui.First(config, factsShown) {
		facts = append(facts, fact{field: spec.Config + "." + member.Key, value: member.Value})
	}
	return facts
}

// extraFacts lists the site's own columns.
func extraFacts(item *models.Item) []fact {
	var facts []fact
	for _, cell := range item.Row {
		if item.Kind.Spec().IsExtra(cell.Column) {
			facts = append(facts, fact{field: cell.Column, value: item.Field(cell.Column)})
		}
	}
	return facts
}

// isOtherVersion reports whether the item existed at a version, and that is not the one that is shown.
func (d *Detail) isOtherVersion(version models.ItemVersion) bool {
	return version.After != nil && (d.Gone || version.Release.Revision != d.Item.Revision)
}

// copyPath starts a new item from this one. A feature is copied with its registration, on the guided page.
func copyPath(item *models.Item) string {
	if item.Kind == models.Feature {
		return paths.With(paths.Register, "copy", ui.ID(item.ID))
	}
	return paths.With(paths.NewItem(item.Kind), "copy", ui.ID(item.ID))
}

// addDependentPath starts a feature on a source, or a registration of a feature.
func addDependentPath(item *models.Item) string {
	if item.Kind == models.Datasource {
		return paths.With(paths.Register, "parent", ui.ID(item.ID))
	}
	return paths.With(paths.NewItem(models.Registration), "parent", ui.ID(item.ID))
}

func addToSetPath(ref models.Ref) string {
	return paths.With(paths.Bulk(ref.Kind), editor.BulkActionField, editor.BulkAddToSet, "id", ui.ID(ref.ID))
}

func editWords(ctx context.Context, edit models.Edit) string {
	switch {
	case edit.After == nil:
		return i18n.T(ctx, "Deleted")
	case edit.Before == nil:
		return i18n.T(ctx, "Added")
	}
	return i18n.N(ctx, len(edit.Diff()), "Changed %s field", "Changed %s fields")
}

// upstreamWords names the first of what a release edited upstream of the item.
func upstreamWords(ctx context.Context, version models.ItemVersion) string {
	first := version.Upstream[0].Ref().Message()
	if version.UpstreamTotal > 1 {
		first = models.Say("%s (and %s more)", first, i18n.Count(version.UpstreamTotal-1))
	}
	return i18n.T(ctx, "Upstream: %s", first)
}
