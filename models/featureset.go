package models

import "strings"

// The fields of a feature set, beside its metadata.
const (
	ColSetID   = "featureset_id"
	ColMembers = "registrations"
	// colColumnNames is only in the feed; see [ServedSet].
	colColumnNames = "column_names"
)

// setTable lets the code that patches, compares and restores rows do the same for a feature set.
var setTable = Table{
	Kind: FeatureSet,
	Columns: []Column{
		{Name: ColSetID, SQLName: ColSetID, SQLType: "bigint", Type: ColumnInteger, Bits: 64},
		{Name: ColMembers, SQLName: ColMembers, SQLType: "json", Type: ColumnJSON},
	},
}

// Members returns the ids of a feature set's registrations, in order. Nil, and any other item, has none.
func (it *Item) Members() []int64 {
	if it == nil || it.Kind != FeatureSet {
		return nil
	}
	var ids []int64
	for element := range JSON(it.Text(ColMembers)).Elements() {
		id, _ := element.Int() // parseMembers lets nothing else in
		ids = append(ids, id)
	}
	return ids
}

// MemberCount is the number of [Item.Members], found without reading them.
func (it *Item) MemberCount() int {
	if it == nil || it.Kind != FeatureSet || it.Text(ColMembers) == "[]" {
		return 0
	}
	return strings.Count(it.Text(ColMembers), ",") + 1
}

// MemberList returns ids as the value of [ColMembers] in an operation.
func MemberList(ids []int64) JSON {
	elements := make([]JSON, len(ids))
	for i, id := range ids {
		elements[i] = Integer(id)
	}
	return Array(elements)
}

func membersValue(ids []int64) Value { return Text(string(MemberList(ids))) }

// parseMembers reads what a request gives for [ColMembers].
func parseMembers(given JSON) (Value, Message) {
	if !given.IsArray() {
		return Value{}, Say("%s must be a list of the ids of registrations, such as [500231, 500300]", ColMembers)
	}
	var ids []int64
	for element := range given.Elements() {
		id, ok := ParseID(element.Text())
		if !ok {
			return Value{}, Say("%s is not the id of a registration", Clip(string(element), MaxNameChars))
		}
		if len(ids) == MaxSetMembers {
			return Value{}, tooManyMembers()
		}
		ids = append(ids, id)
	}
	return membersValue(ids), Message{}
}

func tooManyMembers() Message { return Say("a feature set can have up to %s members", MaxSetMembers) }

// FoldName returns one spelling for the names that differ only in case or in the width of their letters.
// No two feature sets have the same.
func FoldName(name string) string {
	return strings.ToLower(strings.ToUpper(Narrow(name))) // some letters, such as σ and ς, share a capital
}

func (e Edit) renamesSet() bool {
	return e.Kind == FeatureSet && e.Before != nil && e.After != nil && e.Before.Meta.Name != e.After.Meta.Name
}

// MemberChanges lists the registrations that an edit of a feature set adds and removes.
func (e Edit) MemberChanges() (added, removed []int64) {
	before, after := e.Before.Members(), e.After.Members()
	return notIn(after, before), notIn(before, after)
}

// ServedSet returns a feature set as the feed sends it: its id, its name, its members and a name for the column
// of each. find returns an item, or nil. For nil it returns nil.
func ServedSet(set *Item, site Assumptions, find func(Ref) *Item) *Item {
	if set == nil {
		return nil
	}
	var names []JSON
	for _, id := range set.Members() {
		names = append(names, Quote(ColumnName(find(Ref{Kind: Registration, ID: id}), site, find)))
	}
	row := Row{
		{Column: ColSetID, Value: Int(set.ID)},
		{Column: FieldName, Value: Text(set.Meta.Name)},
		{Column: ColMembers, Value: set.Row.Get(ColMembers)},
		{Column: colColumnNames, Value: Text(string(Array(names)))},
	}
	return &Item{Kind: FeatureSet, ID: set.ID, Row: row}
}

// ColumnName is what people call a registration's column in a feature set: the registration's name, or else the
// title of its feature, or else its own.
func ColumnName(registration *Item, site Assumptions, find func(Ref) *Item) string {
	if registration == nil {
		return ""
	}
	ref, hasFeature := registration.Parent(site)
	if registration.Meta.Name != "" || !hasFeature {
		return registration.Title()
	}
	if feature := find(ref); feature != nil {
		return feature.Title()
	}
	return registration.Title()
}

// ColumnNames returns a name for each of [Item.Members]. Only a feature set that came through the feed has them.
func (it *Item) ColumnNames() []string {
	var names []string
	for element := range JSON(it.Text(colColumnNames)).Elements() {
		names = append(names, element.Text())
	}
	return names
}
