package client

import (
	"fmt"
	"iter"

	"github.com/tidwall/btree"

	"github.com/featreg/featreg/models"
)

// Catalog is the rows of the three tables at one cursor, secrets included. It never changes,
// and shares what it can with the one before it. Callers must not modify its items.
// If its cursor has Sets, it holds the feature sets too.
type Catalog struct {
	Cursor models.Cursor

	rows [models.KindCount]*btree.Map[int64, *row] // by [models.Kind.Index]
}

// row keeps the bytes that the feed sent, because the digest is taken over those.
type row struct {
	text   models.JSON
	digest models.Digest
	item   *models.Item
}

// decode works out the rest of the row from its text.
func (r *row) decode(kind models.Kind) {
	r.digest = models.DigestOf(kind, []byte(r.text))
	r.item = models.ItemIn(kind, r.text)
}

// row returns nil if the catalog, which may be nil, has no such row.
func (c *Catalog) row(ref models.Ref) *row {
	if c == nil || !ref.Kind.Valid() {
		return nil
	}
	found, _ := c.rows[ref.Kind.Index()].Get(ref.ID)
	return found
}

// Item returns an item, or nil.
func (c *Catalog) Item(ref models.Ref) *models.Item {
	if found := c.row(ref); found != nil {
		return found.item
	}
	return nil
}

// Len counts the items of a kind.
func (c *Catalog) Len(kind models.Kind) int { return c.rows[kind.Index()].Len() }

// All yields the items of a kind, by id.
func (c *Catalog) All(kind models.Kind) iter.Seq[*models.Item] {
	return func(yield func(*models.Item) bool) {
		c.rows[kind.Index()].Scan(func(_ int64, r *row) bool { return yield(r.item) })
	}
}

// encode is the inverse of decodeSnapshot.
func (c *Catalog) encode() []byte {
	out := fmt.Appendf(nil, `{"revision":%d,"cursor":%q`, c.Cursor.Revision, c.Cursor)
	for i, kind := range models.AllKinds() {
		if kind == models.FeatureSet && !c.Cursor.Sets {
			continue
		}
		out = fmt.Appendf(out, `,%q:[`, kind.Spec().Plural)
		separator := ""
		for _, r := range c.rows[i].Scan {
			out = append(out, separator...)
			out = append(out, r.text...)
			separator = ","
		}
		out = append(out, ']')
	}
	return append(out, "}\n"...)
}

// withoutSets returns the catalog with only its rows.
func (c *Catalog) withoutSets() *Catalog {
	rest := *c
	rest.Cursor.Sets = false
	for _, set := range c.rows[models.FeatureSet.Index()].Scan {
		rest.Cursor.Digest -= set.digest
	}
	rest.rows[models.FeatureSet.Index()] = new(btree.Map[int64, *row])
	return &rest
}

// editsAmong returns the edits that lead from one catalog to another, looking only at some items.
func editsAmong(from, to *Catalog, refs []models.Ref) []models.Edit {
	var edits []models.Edit
	for _, ref := range refs {
		if !sameRow(from.row(ref), to.row(ref)) {
			edits = append(edits, models.Edit{Kind: ref.Kind, ID: ref.ID, Before: from.Item(ref), After: to.Item(ref)})
		}
	}
	return edits
}

// sameRow compares two rows, either of which may be nil.
func sameRow(a, b *row) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.text == b.text
}

// allRefs names each item of either catalog once. from may be nil.
func allRefs(from, to *Catalog) []models.Ref {
	var refs []models.Ref
	for _, kind := range models.AllKinds() {
		for item := range to.All(kind) {
			refs = append(refs, item.Ref())
		}
		if from == nil {
			continue
		}
		for item := range from.All(kind) {
			if to.row(item.Ref()) == nil {
				refs = append(refs, item.Ref())
			}
		}
	}
	return refs
}
