package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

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
	text models.JSON
	item *models.Item
}

func newRow(kind models.Kind, text models.JSON) *row {
	return &row{text: text, item: models.ItemOf(kind, text.Object())}
}

func (r *row) digest() models.Digest {
	if r == nil {
		return 0
	}
	return models.DigestOf(r.item.Kind, []byte(r.text))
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

// digestError is a snapshot or delta that does not add up to its cursor.
type digestError struct{ cursor models.Cursor }

func (e digestError) Error() string {
	return fmt.Sprintf("the rows of revision %d do not add up to their digest; does something on the way rewrite JSON?",
		e.cursor.Revision)
}

var errNotTheFeed = errors.New("that is not JSON from featreg's feed")

// parseFeedBody reads the top level of a snapshot or a delta. It copies data once, and all the rows share that copy.
func parseFeedBody(data []byte) (models.Object, models.Cursor, error) {
	if !json.Valid(data) {
		return nil, models.Cursor{}, errNotTheFeed
	}
	object := models.JSON(strings.TrimSpace(string(data))).Object()
	cursor, ok := models.ParseCursor(object.Get("cursor").Text())
	if !ok {
		return nil, cursor, errNotTheFeed
	}
	return object, cursor, nil
}

func decodeSnapshot(data []byte) (*Catalog, error) {
	object, cursor, err := parseFeedBody(data)
	if err != nil {
		return nil, err
	}
	c := &Catalog{Cursor: cursor}
	var digest models.Digest
	for i, kind := range models.AllKinds() {
		c.rows[i] = new(btree.Map[int64, *row])
		for text := range object.Get(kind.Spec().Plural).Elements() {
			added := newRow(kind, text)
			c.rows[i].Load(added.item.ID, added)
			digest += added.digest()
		}
	}
	if digest != cursor.Digest {
		return nil, digestError{cursor: cursor}
	}
	return c, nil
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
		rest.Cursor.Digest -= set.digest()
	}
	rest.rows[models.FeatureSet.Index()] = new(btree.Map[int64, *row])
	return &rest
}

// with returns the catalog after a delta, and the items that the delta names. Readers of c
// are not disturbed, but two calls on one catalog must not overlap.
func (c *Catalog) with(delta []byte) (next *Catalog, touched []models.Ref, err error) {
	object, cursor, err := parseFeedBody(delta)
	if err != nil {
		return nil, nil, err
	}
	next = &Catalog{Cursor: cursor}
	for i, rows := range c.rows {
		next.rows[i] = rows.Copy()
	}
	digest := c.Cursor.Digest
	for text := range object.Get("ops").Elements() {
		op := text.Object()
		id, _ := op.Get("id").Int()
		ref := models.Ref{Kind: models.Kind(op.Get("kind").Text()), ID: id}
		if !ref.Kind.Valid() {
			return nil, nil, errNotTheFeed
		}
		var before, after *row
		rows := next.rows[ref.Kind.Index()]
		if models.Action(op.Get("op").Text()) == models.Delete {
			before, _ = rows.Delete(id)
		} else {
			after = newRow(ref.Kind, op.Get("value"))
			before, _ = rows.Set(id, after)
		}
		digest += after.digest() - before.digest()
		touched = append(touched, ref)
	}
	if digest != cursor.Digest {
		return nil, nil, digestError{cursor: cursor}
	}
	return next, touched, nil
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
