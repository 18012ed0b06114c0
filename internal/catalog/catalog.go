// Package catalog holds the published state at one revision, in memory, with its
// problems and indexes.
//
// A catalog is immutable and shares structure with the one before it, so readers need
// no lock and a small publish costs the same at any size. Everything that it hands out
// has its secrets masked, except through the methods that say otherwise.
package catalog

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

// Catalog is the published state at one revision.
type Catalog struct {
	Revision int64

	site    models.Assumptions
	entries [3]list[Entry, entryMemo]
	links   [3]list[link, struct{}]
	// problems counts them, so that no page has to.
	problems int
	facets   [3]lazy[*Facets]
	used     [3]lazy[[]int64]
}

// Entry is an item with what the rules say of it.
type Entry struct {
	ID       int64
	Item     *models.Item // masked
	Problems []models.Problem

	stored *models.Item
	link   link
}

func (e Entry) compare(other Entry) int { return cmp.Compare(e.ID, other.ID) }

// noParent is the parent of items that refer to nothing.
const noParent = math.MinInt64

// link files an item under its parent, next to the items that do the same as it does.
type link struct {
	parent    int64
	signature uint64
	id        int64
}

func (l link) compare(other link) int {
	switch {
	case l.parent != other.parent:
		return cmp.Compare(l.parent, other.parent)
	case l.signature != other.signature:
		return cmp.Compare(l.signature, other.signature)
	}
	return cmp.Compare(l.id, other.id)
}

// Empty returns the catalog at revision 0.
func Empty(site models.Assumptions) *Catalog { return &Catalog{site: site} }

// Assumptions returns the site's numbers, by which the catalog was checked.
func (c *Catalog) Assumptions() models.Assumptions { return c.site }

// Len counts the items of a kind.
func (c *Catalog) Len(kind models.Kind) int { return c.entries[kind.Index()].size }

// Entry returns an item's entry, or nil.
func (c *Catalog) Entry(ref models.Ref) *Entry {
	if entry := c.entries[ref.Kind.Index()].atOrAfter(Entry{ID: ref.ID}); entry != nil && entry.ID == ref.ID {
		return entry
	}
	return nil
}

// Item returns an item, or nil.
func (c *Catalog) Item(ref models.Ref) *models.Item {
	if entry := c.Entry(ref); entry != nil {
		return entry.Item
	}
	return nil
}

// Unmasked returns an item with its secrets, or nil. It is for the registry and the feed.
func (c *Catalog) Unmasked(ref models.Ref) *models.Item {
	if entry := c.Entry(ref); entry != nil {
		return entry.stored
	}
	return nil
}

// Problems returns what is wrong with an item.
func (c *Catalog) Problems(ref models.Ref) []models.Problem {
	if entry := c.Entry(ref); entry != nil {
		return entry.Problems
	}
	return nil
}

// ProblemCount counts the problems of all items.
func (c *Catalog) ProblemCount() int { return c.problems }

// AllProblems yields the problems of all items, by kind and id.
func (c *Catalog) AllProblems() iter.Seq[models.Problem] {
	return func(yield func(models.Problem) bool) {
		for i := range c.entries {
			for _, chunk := range c.entries[i].chunks {
				for _, problem := range problemsOf(chunk) {
					if !yield(problem) {
						return
					}
				}
			}
		}
	}
}

// All yields the entries of a kind, by id.
func (c *Catalog) All(kind models.Kind) iter.Seq[*Entry] { return c.entries[kind.Index()].from(0, 0) }

// Parent returns the item that another reads through, or nil.
func (c *Catalog) Parent(item *models.Item) *models.Item {
	if item == nil {
		return nil
	}
	if ref, ok := item.Parent(c.site); ok {
		return c.Item(ref)
	}
	return nil
}

// Dependents yields, in no useful order, the ids of a source's features or of a
// feature's registrations. The item itself need not exist.
func (c *Catalog) Dependents(ref models.Ref) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		child := ref.Kind.Spec().Child
		if child == "" {
			return
		}
		links := &c.links[child.Index()]
		for l := range links.from(links.seek(link{parent: ref.ID, id: math.MinInt64})) {
			if l.parent != ref.ID || !yield(l.id) {
				return
			}
		}
	}
}

// twins yields, by id, the items that do what the linked one does.
func (c *Catalog) twins(kind models.Kind, of link) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if of.signature == 0 {
			return
		}
		links := &c.links[kind.Index()]
		for l := range links.from(links.seek(link{of.parent, of.signature, math.MinInt64})) {
			if l.parent != of.parent || l.signature != of.signature || !yield(l.id) {
				return
			}
		}
	}
}

// FirstTwin implements [models.View].
func (c *Catalog) FirstTwin(ref models.Ref) int64 {
	for id := range c.twins(ref.Kind, c.Entry(ref).link) {
		return id
	}
	return ref.ID
}

// Diff returns the edits, masked, that turn one catalog into another. It skips the
// chunks that they share.
func Diff(from, to *Catalog) []models.Edit {
	var edits []models.Edit
	for i, kind := range models.Kinds() {
		ids := append(idsOutside(&from.entries[i], &to.entries[i]), idsOutside(&to.entries[i], &from.entries[i])...)
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			ref := models.Ref{Kind: kind, ID: id}
			before, after := from.Unmasked(ref), to.Unmasked(ref)
			if edit := models.EditOf(before, after); before != after && (edit.TouchesRow() || !before.Meta.Equal(after.Meta)) {
				edits = append(edits, edit.Masked())
			}
		}
	}
	return edits
}

// idsOutside lists the ids in those chunks of a that b does not share.
func idsOutside(a, b *list[Entry, entryMemo]) []int64 {
	shared := make(map[*entryChunk]bool, len(b.chunks))
	for _, c := range b.chunks {
		shared[c] = true
	}
	var ids []int64
	for _, c := range a.chunks {
		for i := 0; !shared[c] && i < len(c.values); i++ {
			ids = append(ids, c.values[i].ID)
		}
	}
	return ids
}
