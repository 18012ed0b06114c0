package views

import (
	"context"
	"slices"

	"github.com/featreg/featreg/models"
)

// Row is an item in a list, with what the list says about it.
type Row struct {
	Item       *models.Item
	Parent     *models.Item // nil if it has none, or that is missing
	Problems   []models.Problem
	Dependents int
}

// Rows is a page of the items of one kind.
type Rows struct {
	Kind  models.Kind
	Rows  []Row
	Total int
	// Revision is the past revision that they are from, or 0 for now.
	Revision int64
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
func FilterParams() []string {
	return []string{"q", "team", "type", "owner", "tag", "map_func", "parent", "key", "only"}
}

// The values of the parameter "only".
const (
	OnlyProblems   = "problems"
	OnlyDeprecated = "deprecated"
	OnlyUnused     = "unused"
	OnlyUnread     = "unread"
)

func anyParam(ctx context.Context, names ...string) bool {
	query := FrameOf(ctx).URL.Query()
	return slices.ContainsFunc(names, func(name string) bool { return query.Get(name) != "" })
}

// filter is a control that shows a parameter of the page's address.
func filter(ctx context.Context, name, label string, options []Option) Field {
	return Field{Name: name, Label: label, Value: Param(ctx, name), Options: options}
}

// choiceFilter is a filter whose first choice is not to filter.
func choiceFilter(ctx context.Context, name, label string, options []Option) Field {
	return filter(ctx, name, label, nil).choosing(append([]Option{{"", T(ctx, "list.any")}}, options...))
}

func sourceTypeOptions() []Option {
	var options []Option
	for _, sourceType := range models.SourceTypes() {
		options = append(options, Option{ID(sourceType.Number), sourceType.Name})
	}
	return options
}

func onlyOptions(ctx context.Context, kind models.Kind) []Option {
	options := []Option{{OnlyProblems, T(ctx, "list.with_problems")}, {OnlyDeprecated, T(ctx, "field.deprecated")}}
	if kind.Spec().Child != "" {
		options = append(options, Option{OnlyUnused, T(ctx, "list.unused")})
	}
	if kind == models.Feature {
		options = append(options, Option{OnlyUnread, T(ctx, "usage.unread", models.UsageDays)})
	}
	return options
}

func (l *List) selectable(ctx context.Context) bool {
	return l.Revision == 0 && FrameOf(ctx).CanPropose
}

// label is a row's name. A registration without one goes by its feature's.
func (r Row) label() string {
	if givenLabel(r.Item) == "" && r.Item.Kind == models.Registration && r.Parent != nil {
		return ItemLabel(r.Parent)
	}
	return ItemLabel(r.Item)
}

// tagsShown keeps a row to one line.
const tagsShown = 3

// defaultSort is the order of a list that names none. A search goes by relevance, which has no column.
func defaultSort(ctx context.Context) string {
	if Param(ctx, "q") != "" {
		return ""
	}
	return "id"
}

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
	return T(ctx, "form.unknown_type", source.Text(models.ColSourceType))
}
