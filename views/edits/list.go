package edits

import (
	"slices"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// List is a page of edits, each of which is shown with its diff.
type List struct {
	ui.Paged[models.Edit]
	// Unfiltered is the number of edits before they were filtered.
	Unfiltered int
	// Revision is the one that published the edits, or 0 if none has.
	Revision int64
	// Change is set if the edits are the current content of a change.
	Change *models.ChangeDetail
}

// filterFrom is the number of edits from which a list offers filters.
const filterFrom = 6

// ItemPath is the page of an edit's item, or "" if it has none yet.
func (l List) ItemPath(edit models.Edit) string {
	switch {
	case l.Revision != 0:
		return paths.AsOf(paths.Item(edit.Ref()), l.Revision)
	case edit.Before != nil:
		return paths.Item(edit.Ref())
	}
	return ""
}

func (l List) checksOf(ref models.Ref) []models.Problem {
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

// overwrittenDiffs compares the row that an edit found in the table with the one that it leaves there.
func overwrittenDiffs(edit models.Edit) []models.FieldDiff {
	edit.Before = edit.Drift.Item
	edit.After = edit.After.Masked() // without its marks, which compare it with the published item
	isMetadata := func(diff models.FieldDiff) bool { return slices.Contains(models.MetaFields(), diff.Field) }
	return slices.DeleteFunc(ChangedFields(edit), isMetadata)
}
