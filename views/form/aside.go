package form

import (
	"maps"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Control is the name of a control, and its text.
type Control struct{ Name, Text string }

// Posted returns the posted controls of some fields. A page carries those that a choice takes off it as hidden
// fields, so that they come back with that choice.
func (f *Item) Posted(isWanted func(field string) bool) []Control {
	var controls []Control
	for _, name := range slices.Sorted(maps.Keys(f.posted)) {
		field, isOwn := strings.CutPrefix(name, f.Prefix)
		if isOwn && isWanted(field) {
			text, _ := f.postedText(field)
			controls = append(controls, Control{Name: name, Text: text})
		}
	}
	return controls
}

// OtherSettings returns what was typed for the settings of source types that are no longer chosen.
func (f *Item) OtherSettings() []Control {
	return f.Posted(func(field string) bool {
		key, isOfConfig := strings.CutPrefix(field, f.SettingField(""))
		return isOfConfig && !f.isSetting(key)
	})
}

// MaskedText is a column's text with its secrets masked. It is what a browser may keep.
func (f *Item) MaskedText(column string) string {
	item := &models.Item{Kind: f.Table.Kind}
	item.Row = item.Row.With(column, models.Text(f.Text(column)))
	return item.Masked().Text(column)
}
