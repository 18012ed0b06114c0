package items

import (
	"context"
	"slices"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/ui"
)

// Row is an item in a list, with what the list says about it.
type Row struct {
	Item       *models.Item
	Parent     *models.Item // nil if it has none, or that is missing
	Problems   []models.Problem
	Dependents int
	// MemberCount is that of a feature set.
	MemberCount int
}

// Rows is a page of the items of one kind.
type Rows struct {
	Kind  models.Kind
	Rows  []Row
	Total int
	// Revision is the past revision that they are from, or 0 for now.
	Revision int64
	// Health is nil if the table has no such column.
	Health map[models.Ref]models.HealthSummary
}

// List is the page that finds items of one kind. Its filters are in the page's address.
type List struct {
	Rows
	Page, PageSize int
	// Latest is the published revision.
	Latest int64
	// Any is set if the kind has items at all, whatever the filters say.
	Any bool
	// Teams, Owners, Tags and MapFuncs are the commonest values to filter by.
	Teams, Owners, Tags, MapFuncs []string
	Keys                          KeyMatches
	// Columns are the site's own.
	Columns []string
	// Refusal says why the filters cannot be used, or is nil.
	Refusal *models.Error
}

// KeyMatches are the first of the registrations that could have built a pasted store key.
type KeyMatches struct {
	Matches []KeyMatch
	Total   int
}

// KeyMatch is one of [KeyMatches].
type KeyMatch struct {
	Row
	Input models.KeyInput
	Read  models.Read
}

// FilterParams are the parameters that narrow a list.
func FilterParams() []string { return append([]string{"q"}, foldedFilters...) }

// foldedFilters are those that are out of sight until one of them is used.
var foldedFilters = []string{
	"team", "type", "owner", "tag", "column", "map_func", "parent", "key", "only", SetParam, OnKindParam, OnIDParam,
}

// The filters that go through feature sets.
const (
	// SetParam, a set's name or id, keeps what that set reads.
	SetParam = "featureset"
	// OnKindParam and OnIDParam keep the sets that depend on an item.
	OnKindParam = "on_kind"
	OnIDParam   = "on_id"
)

// tableKindOptions offers the kinds that a feature set can depend on.
func tableKindOptions(ctx context.Context) []ui.Option {
	var options []ui.Option
	for _, kind := range models.Kinds() {
		options = append(options, ui.Option{Value: string(kind), Label: i18n.Sentence(ctx, kind.Noun())})
	}
	return options
}

// The values of the parameter "only".
const (
	OnlyProblems   = "problems"
	OnlyDeprecated = "deprecated"
	OnlyUnused     = "unused"
	OnlyUnread     = "unread"
)

func sourceTypeOptions() []ui.Option {
	var options []ui.Option
	for _, sourceType := range models.SourceTypes() {
		options = append(options, ui.Option{Value: ui.ID(sourceType.Number), Label: sourceType.Name})
	}
	return options
}

func onlyOptions(ctx context.Context, kind models.Kind) []ui.Option {
	options := []ui.Option{
		{Value: OnlyProblems, Label: i18n.T(ctx, "With problems")},
		{Value: OnlyDeprecated, Label: i18n.T(ctx, "Deprecated")},
	}
	if kind.Spec().Child != "" {
		options = append(options, ui.Option{Value: OnlyUnused, Label: i18n.T(ctx, "Unreferenced")})
	}
	if kind == models.Feature {
		options = append(options, ui.Option{
			Value: OnlyUnread,
			Label: i18n.T(ctx, "Unread for %s days", models.UsageDays),
		})
	}
	return options
}

// selectable reports whether the rows have boxes to tick, for a bulk action.
func (l *List) selectable(ctx context.Context) bool {
	mayTick := func(row Row) bool { return row.mayTick(ctx) }
	return l.Revision == 0 && slices.ContainsFunc(l.Rows.Rows, mayTick)
}

// mayTick reports whether some bulk action is open to the reader. A set of theirs can take any team's items.
func (r Row) mayTick(ctx context.Context) bool {
	if editor.CanJoinSets(r.Item.Kind) {
		return ui.FrameOf(ctx).CanPropose
	}
	return ui.MayEdit(ctx, r.Item)
}

// label is a row's name. A registration without one goes by its feature's.
func (r Row) label() string {
	unnamed := r.Item.Meta.Name == "" && r.Item.Remark() == ""
	if unnamed && r.Item.Kind == models.Registration && r.Parent != nil {
		return ui.ItemLabel(r.Parent)
	}
	return ui.ItemLabel(r.Item)
}

// title is [Row.label], or the item's kind and id if it has none.
func (r Row) title(ctx context.Context) string {
	if label := r.label(); label != "" {
		return label
	}
	return i18n.Translate(ctx, r.Item.Ref().Message())
}

// sortedBy names the column that the list is sorted by. A search goes by relevance, which has no column.
func sortedBy(ctx context.Context) string {
	if sort := ui.Param(ctx, "sort"); sort != "" {
		return sort
	}
	if ui.Param(ctx, "q") != "" {
		return ""
	}
	return "id"
}

// sortPath is the first page of the list in another order.
func sortPath(ctx context.Context, sort, order string) string {
	return ui.Here(ctx, "sort", sort, "order", order, "page", "")
}

// These keep a row to one line.
const (
	tagsShown    = 3
	tagChars     = 20
	mapFuncChars = 14
)

// firstOrder is the direction of a first click on a heading: the latest revisions are the ones that people look for.
func firstOrder(sort string) string {
	if sort == "updated" {
		return "desc"
	}
	return ""
}

func storeName(ctx context.Context, source *models.Item) string {
	if sourceType := source.SourceType(); sourceType != nil {
		return sourceType.Name
	}
	return i18n.T(ctx, "Type %s", source.Text(models.ColSourceType))
}

// columnOptions suggests the start of a filter by each of the site's columns.
func (l *List) columnOptions() []ui.Option {
	options := make([]ui.Option, len(l.Columns))
	for i, column := range l.Columns {
		options[i] = ui.Option{Value: column + "=", Label: column}
	}
	return options
}
