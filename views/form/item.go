// Package form holds what someone has typed into an item's form, and turns it into an operation.
//
// It judges nothing: the registry does. Its job is to lose nothing, so an operation
// names only the fields whose text differs from what the form first showed.
package form

import (
	"maps"
	"net/url"
	"strings"

	"github.com/featreg/featreg/models"
)

// Item is the form of one item.
type Item struct {
	Table *models.Table
	// Original is the item that is being edited, with its secrets masked, or nil for a new one.
	Original *models.Item
	// Prefix starts the name of each control, so that several forms can share a page.
	Prefix string

	// start is what each control first showed, and typed is what it holds now.
	start, typed map[string]string
	posted       url.Values
	settings     []models.Setting
	// raw is set if the person chose to edit the JSON column as text.
	raw bool
}

// Edit returns the form of an item that exists.
func Edit(table *models.Table, item *models.Item) *Item {
	start := textsOf(table, item)
	return &Item{Table: table, Original: item, start: start, typed: maps.Clone(start)}
}

// New returns the empty form of a new item.
func New(table *models.Table, prefix string) *Item {
	f := &Item{Table: table, Prefix: prefix, start: map[string]string{}, typed: map[string]string{}}
	f.Set(table.Kind.Spec().Config, "{}")
	switch table.Kind {
	case models.Datasource:
		f.Set(models.ColSourceType, models.Int(models.SourceRedis).Text)
	case models.Registration:
		f.Set(models.ColRegisterType, models.Int(models.TribeFeature).Text)
		f.Set(models.ColKeyType, models.Int(models.KeyTypeUID).Text)
	case models.Feature: // its source has to be chosen first
	}
	return f
}

// Copy fills the form from another item, apart from its id, its name, its deprecation and its NULL boxes.
func (f *Item) Copy(item *models.Item) {
	f.typed = textsOf(f.Table, item)
	leftOut := []string{f.Table.Kind.Spec().Key, models.FieldName, models.FieldDeprecated, models.FieldReplacedBy}
	for _, field := range leftOut {
		delete(f.typed, field)
	}
	maps.DeleteFunc(f.typed, func(field, _ string) bool { return strings.HasPrefix(field, nullPrefix) })
}

// Name is the name of a field's control.
func (f *Item) Name(field string) string { return f.Prefix + field }

// Text is what a field's control holds.
func (f *Item) Text(field string) string { return f.typed[field] }

// Set fills a field's control.
func (f *Item) Set(field, text string) { f.typed[field] = text }

// Read takes in a posted form. A control that was not posted keeps its text.
// [Item.UseSource] must follow, because only the source says which settings there are.
func (f *Item) Read(posted url.Values) {
	f.posted = posted
	for _, field := range f.Table.Fields() {
		for _, control := range []string{field, NullBox(field)} {
			if text, ok := f.postedText(control); ok {
				f.typed[control] = text
			}
		}
	}
	mode, _ := f.postedText(ModeField)
	f.raw = mode == ModeRaw
}

// postedText returns a control's last value, so that a checkbox overrides the hidden field before it.
func (f *Item) postedText(field string) (string, bool) {
	values := f.posted[f.Name(field)]
	if len(values) == 0 {
		return "", false
	}
	return Lines(values[len(values)-1]), true
}

// ParentID is the id that was typed for the item that this one reads through.
func (f *Item) ParentID() (int64, bool) {
	return models.ParseID(f.Text(f.Table.Kind.Spec().ParentColumn))
}

func (f *Item) touched(field string) bool {
	wasNull := f.start[NullBox(field)] == ticked
	return f.typed[field] != f.start[field] || f.IsNull(field) != wasNull
}

// Op returns the operation that the form asks for. A new item without an id goes by a placeholder.
func (f *Item) Op() models.Op {
	spec := f.Table.Kind.Spec()
	op := models.Op{Action: models.Put, Kind: f.Table.Kind, ID: f.ID(), Base: new(int64)}
	if f.Original != nil {
		*op.Base = f.Original.Revision
	}
	for _, field := range f.Table.Fields() {
		if field != spec.Key && f.touched(field) {
			op.Value = append(op.Value, models.Member{Key: field, Value: f.value(field)})
		}
	}
	return op
}

// ID is the id of the form's operation, for another one to refer to.
func (f *Item) ID() models.JSON {
	if f.Original != nil {
		return models.Integer(f.Original.ID)
	}
	text := strings.TrimSpace(f.Text(f.Table.Kind.Spec().Key))
	if id, ok := models.ParseID(text); ok {
		return models.Integer(id)
	}
	if text == "" {
		text = "$" + string(f.Table.Kind)
	}
	return models.Quote(text)
}

// Sketch returns the item as far as it has been typed, for previews. What cannot be read yet is left out.
func (f *Item) Sketch() *models.Item {
	base := f.Original
	if base == nil {
		id, _ := f.ID().Int()
		base = f.Table.NewItem(id, models.Meta{})
	}
	item, _ := f.Table.Patch(base, base, f.Op().Value)
	return item
}

// Rebase returns the form of a later version of the item, with what was typed into this one on top.
func (f *Item) Rebase(current *models.Item) *Item {
	next := Edit(f.Table, current)
	next.settings = f.settings
	next.raw = f.raw
	for _, field := range f.Table.Fields() {
		if f.touched(field) {
			next.typed[field] = f.typed[field]
			next.typed[NullBox(field)] = f.typed[NullBox(field)]
		}
	}
	// The JSON column is merged key by key, and the tags one by one, so that the edits of both sides last.
	column := f.Table.Kind.Spec().Config
	isMergeable := f.Table.Kind == models.FeatureSet || !f.MustBeRaw()
	if f.touched(column) && isMergeable {
		merged := models.EditOf(f.Original, f.Sketch()).Rebase(current).After
		next.typed[column] = textsOf(f.Table, merged)[column]
	}
	if f.touched(models.FieldTags) {
		tags := models.MergeLists(f.Original.Meta.Tags, Tags(f.typed[models.FieldTags]), current.Meta.Tags)
		next.typed[models.FieldTags] = strings.Join(tags, ", ")
	}
	return next
}
