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

	"github.com/featreg/featreg/models"
)

// Catalog is the published state at one revision.
type Catalog struct {
	Revision int64

	site models.Assumptions
	// The arrays have an element for each kind, in the order of [models.AllKinds].
	entries [models.KindCount]entryList
	links   [models.KindCount]list[link, struct{}]
	names   [models.KindCount]list[nameEntry, struct{}]
	facets  [models.KindCount]lazy[*Facets]
	used    [models.KindCount]lazy[[]int64] // see usedIDs
	// setLinks lead from an item, as their parent, to each feature set that depends on it.
	setLinks [3]list[link, struct{}]
	// problemCount is kept up to date, so that no page has to count.
	problemCount int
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
func (c *Catalog) ProblemCount() int { return c.problemCount }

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
