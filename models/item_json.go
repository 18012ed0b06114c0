package models

import (
	"errors"
	"slices"
	"strconv"
)

// typicalItemBytes is room for most items' JSON, so that a buffer seldom has to grow.
const typicalItemBytes = 512

// typicalItemFields is room for most items' columns and metadata, so that reading them can stay on the stack.
const typicalItemFields = 24

// Field returns a column or a metadata field as REST shows it, or "" if the item,
// which may be nil, has no such field.
func (it *Item) Field(name string) JSON {
	if it == nil {
		return ""
	}
	if field := metaFieldNamed(name); field != nil {
		return field.get(&it.Meta)
	}
	value, ok := it.Row.Lookup(name)
	if !ok {
		return ""
	}
	return JSON(value.appendJSON(nil, name == it.Kind.Spec().Config))
}

// AppendColumns writes the item as the feed does: an object of its table columns.
// The feed's digest is taken over these bytes, so they must never change for a stored item.
func (it *Item) AppendColumns(out []byte) []byte {
	return append(it.appendOpenColumns(out), '}')
}

// appendOpenColumns writes the object of the item's columns, without its closing brace.
func (it *Item) appendOpenColumns(out []byte) []byte {
	config := it.Kind.Spec().Config
	out = append(out, '{')
	for _, cell := range it.Row {
		out = appendKey(out, cell.Column)
		isJSON := cell.Column == config || it.Kind == FeatureSet && cell.Column == colColumnNames
		out = cell.Value.appendJSON(out, isJSON)
	}
	return out
}

// AppendJSON writes the item as REST does: its columns, then its metadata.
func (it *Item) AppendJSON(out []byte) []byte {
	out = it.appendOpenColumns(out)
	for _, field := range metaFields {
		out = appendKey(out, field.name)
		out = field.appendTo(out, &it.Meta)
	}
	out = appendKey(out, FieldRevision)
	out = strconv.AppendInt(out, it.Revision, 10)
	return append(out, '}')
}

// MarshalJSON implements [json.Marshaler] with [Item.AppendJSON].
func (it *Item) MarshalJSON() ([]byte, error) {
	return it.AppendJSON(make([]byte, 0, typicalItemBytes)), nil
}

// UnmarshalJSON reads an item from REST or the feed. Its kind shows in its columns.
func (it *Item) UnmarshalJSON(data []byte) error {
	object := JSON(data).appendMembers(make(Object, 0, typicalItemFields))
	kinds := AllKinds()
	for _, kind := range slices.Backward(kinds[:]) {
		if spec := kind.Spec(); object.Get(spec.Key) != "" && object.Get(spec.Config) != "" {
			*it = *ItemOf(kind, object)
			return nil
		}
	}
	return errors.New("not a data source, a feature, a registration or a feature set")
}

// ItemIn is [ItemOf] for the object's text.
func ItemIn(kind Kind, text JSON) *Item {
	return ItemOf(kind, text.appendMembers(make(Object, 0, typicalItemFields)))
}

// ItemOf builds an item from the object that a server sent. It checks nothing.
func ItemOf(kind Kind, object Object) *Item {
	spec := kind.Spec()
	item := &Item{Kind: kind, Row: make(Row, 0, len(spec.Columns))}
	for _, member := range object {
		field := metaFieldNamed(member.Key)
		switch {
		case field != nil:
			field.set(&item.Meta, member.Value)
		case member.Key == FieldRevision:
			item.Revision, _ = member.Value.Int()
		default:
			value := valueOf(member.Value, member.Key == spec.Config)
			item.Row = append(item.Row, Cell{Column: member.Key, Value: value})
		}
	}
	item.ID = item.Int(spec.Key)
	return item
}
