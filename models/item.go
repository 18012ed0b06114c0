package models

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// DefaultTeam holds adopted rows, and new items that name no team.
const DefaultTeam = "default"

// Item is a data source, a feature or a registration: its table row and featreg's
// own metadata. Items are shared between catalogs, so they are never modified.
type Item struct {
	Kind Kind
	ID   int64
	Row  Row
	Meta Meta
	// Revision is the release that last changed the item; 0 until it is published.
	Revision int64
	// Copies counts further rows with the same id. Row is the first of them.
	Copies int
	// Typed says which secrets an author gave in clear. A published item has none.
	Typed map[SecretField]Typing
}

// Ref names the item.
func (it *Item) Ref() Ref { return Ref{Kind: it.Kind, ID: it.ID} }

// Text returns a column's text, or "" for NULL.
func (it *Item) Text(column string) string { return it.Row.Get(column).Text }

// Int returns a column's number, or 0 if it holds none.
func (it *Item) Int(column string) int64 {
	n, _ := it.Row.Get(column).Int()
	return n
}

// Config returns the item's JSON column, or nil unless that holds an object.
func (it *Item) Config() Object { return it.Row.Get(it.Kind.Spec().Config).Document().Object() }

// Parent names the item that this one reads through. A data source has none, and
// neither has a LOCAL_FILL registration, whatever its feature_id says.
func (it *Item) Parent(site Assumptions) (Ref, bool) {
	spec := it.Kind.Spec()
	if spec.Parent == "" || it.IsLocalFill(site) {
		return Ref{}, false
	}
	id, ok := it.Row.Get(spec.ParentColumn).Int()
	return Ref{Kind: spec.Parent, ID: id}, ok
}

// IsLocalFill reports whether the item is a registration that the calling app fills itself.
func (it *Item) IsLocalFill(site Assumptions) bool {
	registerType, ok := it.Row.Get(ColRegisterType).Int()
	return it.Kind == Registration && ok && registerType == site.LocalFill
}

// Clone returns a copy whose row may be modified.
func (it *Item) Clone() *Item {
	clone := *it
	clone.Row = slices.Clone(it.Row)
	return &clone
}

// sameCell compares two values of one of the kind's columns.
func (k Kind) sameCell(column string, a, b Value) bool {
	if column == k.Spec().Config {
		return a.equalAsJSON(b)
	}
	return a.Equal(b)
}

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

func (it *Item) appendOpenColumns(out []byte) []byte {
	config := it.Kind.Spec().Config
	out = append(out, '{')
	for _, cell := range it.Row {
		out = cell.Value.appendJSON(appendKey(out, cell.Column), cell.Column == config)
	}
	return out
}

// AppendJSON writes the item as REST does: its columns, then its metadata.
func (it *Item) AppendJSON(out []byte) []byte {
	out = it.appendOpenColumns(out)
	for i := range metaFields {
		out = metaFields[i].appendTo(appendKey(out, metaFields[i].name), &it.Meta)
	}
	return append(strconv.AppendInt(appendKey(out, FieldRevision), it.Revision, 10), '}')
}

// MarshalJSON implements [json.Marshaler] with [Item.AppendJSON].
func (it *Item) MarshalJSON() ([]byte, error) { return it.AppendJSON(make([]byte, 0, 384)), nil }

// UnmarshalJSON reads an item from REST or the feed. Its kind shows in its columns.
func (it *Item) UnmarshalJSON(data []byte) error {
	object := JSON(data).Object()
	kinds := Kinds()
	for _, kind := range slices.Backward(kinds[:]) {
		if spec := kind.Spec(); object.Get(spec.Key) != "" && object.Get(spec.Config) != "" {
			*it = *ItemOf(kind, object)
			return nil
		}
	}
	return errors.New("not a data source, a feature or a registration")
}

// ItemOf builds an item from the object that a server sent. It checks nothing.
func ItemOf(kind Kind, object Object) *Item {
	spec := kind.Spec()
	item := &Item{Kind: kind, Row: make(Row, 0, len(spec.Columns))}
	for _, member := range object {
		if field := metaFieldNamed(member.Key); field != nil {
			field.set(&item.Meta, member.Value)
		} else if member.Key == FieldRevision {
			item.Revision, _ = member.Value.Int()
		} else {
			item.Row = append(item.Row, Cell{member.Key, valueOf(member.Value, member.Key == spec.Config)})
		}
	}
	item.ID = item.Int(spec.Key)
	return item
}

// Title is the best short name for an item: its own, or else what it reads or does.
func (it *Item) Title() string {
	if it.Meta.Name != "" {
		return it.Meta.Name
	}
	switch it.Kind {
	case Datasource:
		config := it.Config()
		if sourceType := it.SourceType(); sourceType != nil {
			return cmp.Or(config.Get(KeyClientID).Text(), sourceType.Name)
		}
		return config.Get(KeyClientID).Text()
	case Feature:
		return it.Config().Get(KeyField).Text()
	default:
		return it.Text(ColMapFunc)
	}
}
