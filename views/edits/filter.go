package edits

import (
	"context"
	"strings"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// Filter picks some of the edits of a change, a release or a comparison. Zero fields do not filter.
type Filter struct {
	Kind models.Kind
	// Does is an operation, such as [Added].
	Does string
	// Text is an item's whole id, or part of its label.
	Text string
}

// The operations: what an edit does to its item. One that changes the key also counts as [Changed].
const (
	Added      = "added"
	Changed    = "changed"
	Deleted    = "deleted"
	KeyChanged = "key"
)

// OperationOf says whether an edit adds, changes or deletes its item.
func OperationOf(edit models.Edit) string {
	switch {
	case edit.After == nil:
		return Deleted
	case edit.Before == nil:
		return Added
	}
	return Changed
}

func operationWords(ctx context.Context, operation string) (string, ui.Tone) {
	switch operation {
	case Added:
		return i18n.T(ctx, "Added"), ui.OK
	case Deleted:
		return i18n.T(ctx, "Deleted"), ui.Danger
	case KeyChanged:
		return i18n.T(ctx, "Key changes"), ui.Danger
	}
	return i18n.T(ctx, "Changed"), ui.Warn
}

func operationOptions(ctx context.Context) []ui.Option {
	options := []ui.Option{{Value: "", Label: i18n.T(ctx, "Any operation")}}
	for _, operation := range []string{Added, Changed, Deleted, KeyChanged} {
		words, _ := operationWords(ctx, operation)
		options = append(options, ui.Option{Value: operation, Label: words})
	}
	return options
}

// Apply returns the edits that match. It does not modify them.
func (f Filter) Apply(all []models.Edit) []models.Edit {
	if f == (Filter{}) {
		return all
	}
	matchesText := textMatcher(f.Text)
	var kept []models.Edit
	for _, edit := range all {
		matchesKind := f.Kind == "" || edit.Kind == f.Kind
		if matchesKind && f.matchesOperation(edit) && matchesText(edit) {
			kept = append(kept, edit)
		}
	}
	return kept
}

func (f Filter) matchesOperation(edit models.Edit) bool {
	if f.Does == KeyChanged {
		return edit.ChangesKey()
	}
	return f.Does == "" || f.Does == OperationOf(edit)
}

// textMatcher matches an item by its id if the text is a number, and otherwise by part of its label.
func textMatcher(text string) func(models.Edit) bool {
	if id, isID := models.ParseID(text); isID {
		return func(edit models.Edit) bool { return edit.ID == id }
	}
	wanted := strings.ToLower(strings.TrimSpace(text))
	return func(edit models.Edit) bool {
		return wanted == "" || strings.Contains(strings.ToLower(ui.ItemLabel(edit.Item())), wanted)
	}
}
