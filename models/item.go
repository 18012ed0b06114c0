package models

import (
	"slices"
	"strings"
)

// DefaultTeam holds adopted rows, and new items that name no team.
const DefaultTeam = "default"

// Item is a data source, a feature or a registration: its table row and featreg's own metadata.
// A feature set is an item too, whose Row is in no table.
// Items are shared between catalogs, so they are never modified.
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

// Title is the best short name for an item: its own, or else what it reads or does.
func (it *Item) Title() string {
	if it.Meta.Name != "" {
		return it.Meta.Name
	}
	switch it.Kind {
	case Datasource:
		clientID := clientIDOf(it.Config())
		if sourceType := it.SourceType(); clientID == "" && sourceType != nil {
			return sourceType.Name
		}
		return clientID
	case Feature:
		return fieldOf(it.Config())
	default:
		return it.Text(ColMapFunc)
	}
}

// remarkColumns are parts of the names that sites give to a column that describes its row, the best first.
var remarkColumns = []string{"name", "title", "desc", "remark", "comment", "memo", "note"}

// Remark is what the site's own columns say of an item, or "".
func (it *Item) Remark() string {
	spec := it.Kind.Spec()
	remark := ""
	better := remarkColumns // than the column that remark is from
	for _, cell := range it.Row {
		if cell.Value.Type != TypeText || strings.TrimSpace(cell.Value.Text) == "" || !spec.IsExtra(cell.Column) {
			continue
		}
		column := strings.ToLower(cell.Column)
		rank := slices.IndexFunc(better, func(part string) bool { return strings.Contains(column, part) })
		if rank >= 0 {
			remark = cell.Value.Text
			better = better[:rank]
		}
	}
	return remark
}
