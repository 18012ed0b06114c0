package views

import (
	"context"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Paged is one page of a list that is held in memory.
type Paged[T any] struct {
	Items         []T
	Number, Total int
}

// PageOf cuts out a page, which counts from 1. A number past the end gives the last page.
func PageOf[T any](all []T, number int) Paged[T] {
	const size = models.DefaultPageSize
	number = max(1, min(number, (len(all)+size-1)/size))
	return Paged[T]{Items: all[(number-1)*size : min(number*size, len(all))], Number: number, Total: len(all)}
}

// EditFilter picks some of the edits of a change, a release or a comparison. Zero fields do not filter.
type EditFilter struct {
	Kind models.Kind
	// Does is the value of one of [deedOptions].
	Does string
	// Text is an item's whole id, or part of its label.
	Text string
}

// What an edit does.
const (
	deedAdds       = "added"
	deedChanges    = "changed"
	deedDeletes    = "deleted"
	deedChangesKey = "key"
)

func deedOf(edit models.Edit) string {
	switch {
	case edit.After == nil:
		return deedDeletes
	case edit.Before == nil:
		return deedAdds
	}
	return deedChanges
}

func deedWords(ctx context.Context, deed string) (string, Tone) {
	switch deed {
	case deedAdds:
		return T(ctx, "edits.added"), OK
	case deedDeletes:
		return T(ctx, "edits.deleted"), Danger
	case deedChangesKey:
		return T(ctx, "edits.key"), Danger
	}
	return T(ctx, "edits.changed"), Warn
}

func deedOptions(ctx context.Context) []Option {
	options := []Option{{"", T(ctx, "edits.any_deed")}}
	for _, deed := range []string{deedAdds, deedChanges, deedDeletes, deedChangesKey} {
		words, _ := deedWords(ctx, deed)
		options = append(options, Option{deed, words})
	}
	return options
}

func editKindOptions(ctx context.Context) []Option {
	options := []Option{{"", T(ctx, "edits.any_kind")}}
	for _, kind := range models.Kinds() {
		options = append(options, Option{string(kind), KindPlural(ctx, kind)})
	}
	return options
}

// Apply returns the edits that match. It does not modify them.
func (f EditFilter) Apply(edits []models.Edit) []models.Edit {
	if f == (EditFilter{}) {
		return edits
	}
	id, isID := models.ParseID(f.Text)
	text := strings.ToLower(strings.TrimSpace(f.Text))
	var kept []models.Edit
	for _, edit := range edits {
		switch {
		case f.Kind != "" && edit.Kind != f.Kind:
		case f.Does != "" && f.Does != deedOf(edit) && (f.Does != deedChangesKey || !edit.ChangesKey()):
		case isID && edit.ID != id:
		case !isID && text != "" && !strings.Contains(strings.ToLower(ItemLabel(edit.Item())), text):
		default:
			kept = append(kept, edit)
		}
	}
	return kept
}

// EditList is a page of edits, each of which is shown with its diff.
type EditList struct {
	Paged[models.Edit]
	// Of is the number of edits before they were filtered.
	Of int
	// Revision is where the items are as the edits leave them, or 0 if those are not published.
	Revision int64
	// Change is the change that the edits are the current content of, or nil.
	Change *models.ChangeDetail
}

// filterFrom is the number of edits from which finding one takes more than a glance.
const filterFrom = 6

// itemURL is the page of an edit's item, or "" if it has none yet.
func (l EditList) itemURL(edit models.Edit) string {
	switch {
	case l.Revision != 0:
		return AsOf(ItemURL(edit.Ref()), l.Revision)
	case edit.Before != nil:
		return ItemURL(edit.Ref())
	}
	return ""
}

func (l EditList) checksOf(ref models.Ref) []models.Problem {
	if l.Change == nil {
		return nil
	}
	var own []models.Problem
	for i := range l.Change.Checks {
		if check := &l.Change.Checks[i]; check.ID == ref.ID && check.Kind == ref.Kind {
			own = append(own, *check)
		}
	}
	return own
}

// tellingDiffs puts the columns that routers read first, and leaves out the id, which the card's heading has.
func tellingDiffs(edit models.Edit) []models.FieldDiff {
	spec := edit.Kind.Spec()
	rank := func(diff models.FieldDiff) int {
		column, _, _ := strings.Cut(diff.Field, ".")
		if at := slices.Index(spec.Columns, column); at >= 0 {
			return at
		}
		return len(spec.Columns)
	}
	diffs := slices.DeleteFunc(edit.Diff(), func(diff models.FieldDiff) bool { return diff.Field == spec.Key })
	slices.SortStableFunc(diffs, func(a, b models.FieldDiff) int { return rank(a) - rank(b) })
	return diffs
}

func editAnchor(ref models.Ref) string { return string(ref.Kind) + "-" + ID(ref.ID) }

// overwrittenDiffs compares the row that an edit found in the table with the one that it leaves there.
func overwrittenDiffs(edit models.Edit) []models.FieldDiff {
	edit.Before = edit.Drift.Item
	return slices.DeleteFunc(tellingDiffs(edit), func(diff models.FieldDiff) bool { return slices.Contains(models.MetaFields(), diff.Field) })
}
