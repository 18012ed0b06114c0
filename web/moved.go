package web

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// A form that is drawn again after a refusal carries the present state. So whatever the refusal was for,
// its page must show what has moved. This file works that out from what [ui.Shown] put in the form.

// shown is the record that the posted form showed, or "" if it carries none.
func (r *request) shown() models.JSON {
	shown, _ := models.ParseJSON(r.FormValue(ui.ShownField)) // a damaged one is empty
	return shown
}

// showMoved has the page's [ui.Refusal] say how a record differs from the one that the posted form showed.
func showMoved[Record any](r *request, current Record) {
	shown := r.shown()
	if !shown.IsObject() {
		return
	}
	r.frame.Moved = nil
	for _, diff := range movedFields("", shown, models.JSON(ui.ShownText(current))) {
		r.frame.Moved = append(r.frame.Moved, ui.MovedField{
			Label: i18n.Translate(r.ctx, movedLabel(diff.Field)),
			Shown: i18n.Translate(r.ctx, auditlog.FieldValue(diff.Field, diff.Before, diff.After)),
			Now:   i18n.Translate(r.ctx, auditlog.FieldValue(diff.Field, diff.After, diff.Before)),
		})
	}
}

// movedLabel names a field of a record, or of a [models.Tally].
func movedLabel(field string) models.Message {
	switch field {
	case "title":
		return models.Say("Title of the change")
	case "added":
		return models.Say("Added")
	case "changed":
		return models.Say("Changed")
	case "deleted":
		return models.Say("Deleted")
	}
	if label := auditlog.FieldLabel(field); !label.IsZero() {
		return label
	}
	return models.Verbatim(field)
}

// typedOnTop is [showMoved] for a form that edits the record. It returns the current record with the person's
// edits on top, so that sending the form again undoes nobody else's.
func typedOnTop[Record any](r *request, typed, current Record) Record {
	showMoved(r, current)
	if len(r.frame.Moved) == 0 {
		return typed
	}
	return mergeRecords(r.shown(), typed, current)
}

// mergeRecords keeps the edits that each of two records has made to the shown one.
func mergeRecords[Record any](shown models.JSON, typed, current Record) Record {
	both := mergeEdits(shown, models.JSON(ui.ShownText(typed)), models.JSON(ui.ShownText(current)))
	var merged Record
	if err := json.Unmarshal([]byte(both), &merged); err != nil {
		return typed // the form carried something else than such a record
	}
	return merged
}

// conflictsShown is as many items as a person will compare by eye.
const conflictsShown = 20

// showConflicts is [showMoved] for a refusal that names items which were published again.
func (r *request) showConflicts(err error) {
	refusal, isRefusal := errors.AsType[*models.Error](err)
	if !isRefusal {
		return
	}
	for _, conflict := range ui.First(refusal.Conflicts, conflictsShown) {
		since := models.Edit{Kind: conflict.Kind, ID: conflict.ID, Before: conflict.Base, After: conflict.Current}
		for _, diff := range since.Diff() {
			label := ui.FieldLabel(r.ctx, conflict.Kind, diff.Field)
			r.frame.Moved = append(r.frame.Moved, ui.MovedField{
				Label: i18n.Sentence(r.ctx, conflict.Ref().Message()) + " · " + label,
				Shown: r.itemValue(diff.Before),
				Now:   r.itemValue(diff.After),
			})
		}
	}
}

// itemValue is the text of an item's field.
func (r *request) itemValue(value models.JSON) string {
	if value.IsNull() {
		return i18n.T(r.ctx, "not set")
	}
	if !value.IsArray() {
		return value.Text()
	}
	var texts []string
	for element := range value.Elements() {
		texts = append(texts, element.Text())
	}
	return i18n.Join(r.ctx, texts)
}

func movedFields(path string, before, after models.JSON) []models.FieldDiff {
	if before.Equal(after) {
		return nil
	}
	if !before.IsObject() && !after.IsObject() {
		return []models.FieldDiff{{Field: path, Before: before, After: after}}
	}
	if path != "" {
		path += "."
	}
	old, current := before.Object(), after.Object()
	var diffs []models.FieldDiff
	for _, key := range keysOf(old, current) {
		diffs = append(diffs, movedFields(path+key, old.Get(key), current.Get(key))...)
	}
	return diffs
}

// mergeEdits merges objects by key and lists by entry. Where both sides changed a single value, mine wins.
func mergeEdits(base, mine, theirs models.JSON) models.JSON {
	switch {
	case mine.Equal(base):
		return theirs
	case mine.IsObject() && theirs.IsObject():
		baseFields, myFields, theirFields := base.Object(), mine.Object(), theirs.Object()
		var merged models.Object
		for _, key := range keysOf(myFields, theirFields) {
			merged = merged.With(key, mergeEdits(baseFields.Get(key), myFields.Get(key), theirFields.Get(key)))
		}
		return merged.JSON()
	case mine.IsArray() || theirs.IsArray():
		return models.Array(models.MergeLists(entriesOf(base), entriesOf(mine), entriesOf(theirs)))
	}
	return mine
}

func entriesOf(list models.JSON) []models.JSON {
	if !list.IsArray() {
		return nil
	}
	return slices.Collect(list.Elements())
}

func keysOf(a, b models.Object) []string {
	var keys []string
	for _, member := range slices.Concat(a, b) {
		keys = append(keys, member.Key)
	}
	return sortedSet(keys)
}
