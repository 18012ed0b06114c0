package catalog

import (
	"cmp"
	"iter"
	"strings"
	"sync"
	"unique"

	"github.com/featreg/featreg/models"
)

type entryChunk = chunk[Entry, entryMemo]

// entryMemo is what is derived from a chunk when first needed, and then shared by
// every catalog that shares the chunk.
type entryMemo struct {
	problems lazy[[]models.Problem]
	columns  lazy[[]byte]
	facets   lazy[*Facets]
	text     lazy[*searchText]
	digests  lazy[[]digest]
	keyRules lazy[*keyRules]
	traits   lazy[[]traits]
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

func problemsOf(c *entryChunk) []models.Problem {
	return c.memo.problems.get(func() []models.Problem {
		var problems []models.Problem
		for i := range c.values {
			problems = append(problems, c.values[i].Problems...)
		}
		return problems
	})
}

// digest is what lists filter and sort an entry by. A chunk's digests lie side by side, and
// share their repeated strings, so a scan does not have to fetch each item from all over memory.
type digest struct {
	name, team, owner, mapFunc string
	tags                       []string
	revision                   int64
	deprecated                 bool
}

// unnamed stands for an empty text in a digest. It sorts after any UTF-8.
const unnamed = "\xff"

func digestsOf(c *entryChunk) []digest {
	return c.memo.digests.get(func() []digest {
		shared := func(text string) string { return unique.Make(text).Value() }
		digests := make([]digest, len(c.values))
		for i := range c.values {
			item := c.values[i].Item
			digests[i] = digest{
				name: cmp.Or(strings.Clone(strings.ToLower(cmp.Or(item.Meta.Name, item.Remark()))), unnamed),
				team: shared(cmp.Or(item.Meta.Team, unnamed)), owner: shared(cmp.Or(item.Meta.Owner, unnamed)),
				mapFunc: shared(item.Text(models.ColMapFunc)), tags: item.Meta.Tags, revision: item.Revision, deprecated: item.Meta.Deprecated,
			}
		}
		return digests
	})
}

// UnmaskedColumns yields the items of a kind as the feed sends them, secrets included,
// in runs of comma-separated JSON objects. Callers must not modify the bytes.
func (c *Catalog) UnmaskedColumns(kind models.Kind) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, chunk := range c.entries[kind.Index()].chunks {
			if !yield(chunk.memo.columns.get(func() []byte { return encodeColumns(chunk.values) })) {
				return
			}
		}
	}
}

func encodeColumns(entries []Entry) []byte {
	var out []byte
	for i := range entries {
		out = append(entries[i].stored.AppendColumns(out), ',')
	}
	return append([]byte(nil), out[:len(out)-1]...) // without the spare capacity
}

// Facets counts items by the values that lists can be filtered on. Callers must not modify it.
type Facets struct {
	Teams, Owners, Tags, MapFuncs map[string]int
}

func newFacets() *Facets {
	return &Facets{map[string]int{}, map[string]int{}, map[string]int{}, map[string]int{}}
}

func count(counts map[string]int, values ...string) {
	for _, value := range values {
		if value != "" {
			counts[value]++
		}
	}
}

func addCounts(sum, part map[string]int) {
	for value, n := range part {
		sum[value] += n
	}
}

func facetsOf(c *entryChunk) *Facets {
	return c.memo.facets.get(func() *Facets {
		facets := newFacets()
		for i := range c.values {
			item := c.values[i].Item
			count(facets.Teams, item.Meta.Team)
			count(facets.Owners, item.Meta.Owner)
			count(facets.Tags, item.Meta.Tags...)
			count(facets.MapFuncs, item.Text(models.ColMapFunc))
		}
		return facets
	})
}

// Facets counts the items of a kind.
func (c *Catalog) Facets(kind models.Kind) *Facets {
	return c.facets[kind.Index()].get(func() *Facets {
		sum := newFacets()
		for _, chunk := range c.entries[kind.Index()].chunks {
			part := facetsOf(chunk)
			addCounts(sum.Teams, part.Teams)
			addCounts(sum.Owners, part.Owners)
			addCounts(sum.Tags, part.Tags)
			addCounts(sum.MapFuncs, part.MapFuncs)
		}
		return sum
	})
}

// UsesMapFunc reports whether any registration has that map_func.
func (c *Catalog) UsesMapFunc(name string) bool {
	for _, chunk := range c.entries[models.Registration.Index()].chunks {
		if facetsOf(chunk).MapFuncs[name] > 0 {
			return true
		}
	}
	return false
}
