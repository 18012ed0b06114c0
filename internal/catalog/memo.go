package catalog

import (
	"bytes"
	"cmp"
	"iter"
	"strings"
	"sync"
	"unique"

	"github.com/featreg/featreg/models"
)

// A catalog keeps the entries of one kind in an entryList, which is made of entryChunks.
type (
	entryList  = list[Entry, entryMemo]
	entryChunk = chunk[Entry, entryMemo]
)

// entryMemo is what is derived from a chunk when first needed, and then shared by
// every catalog that shares the chunk.
type entryMemo struct {
	problems  lazy[[]models.Problem]
	columns   lazy[[]byte]
	facets    lazy[*Facets]
	text      lazy[*searchText]
	summaries lazy[[]summary]
	keyRules  lazy[*keyRules]
	traits    lazy[[]traits]
	aliases   lazy[[]alias]
}

// lazy is a value that is computed when it is first asked for.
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

// summary is what lists filter and sort an entry by. A chunk's summaries lie side by side, and
// share their repeated strings, so a scan does not have to fetch each item from all over memory.
type summary struct {
	name, team, owner, mapFunc string
	tags                       []string
	revision                   int64
	deprecated                 bool
}

// unnamed stands for an empty text in a summary. It sorts after any UTF-8.
const unnamed = "\xff"

func summariesOf(c *entryChunk) []summary {
	return c.memo.summaries.get(func() []summary {
		summaries := make([]summary, len(c.values))
		for i := range c.values {
			summaries[i] = summaryOf(c.values[i].Item)
		}
		return summaries
	})
}

// intern returns one copy of a text for all the items that repeat it.
func intern(text string) string { return unique.Make(text).Value() }

func summaryOf(item *models.Item) summary {
	name := strings.ToLower(cmp.Or(item.Meta.Name, item.Remark()))
	return summary{
		name:       strings.Clone(cmp.Or(name, unnamed)), // so that a chunk's names lie together too
		team:       intern(cmp.Or(item.Meta.Team, unnamed)),
		owner:      intern(cmp.Or(item.Meta.Owner, unnamed)),
		mapFunc:    intern(item.Text(models.ColMapFunc)),
		tags:       item.Meta.Tags,
		revision:   item.Revision,
		deprecated: item.Meta.Deprecated,
	}
}

// UnmaskedColumns yields the items of a kind as the feed sends them, secrets included,
// in runs of comma-separated JSON objects. Callers must not modify the bytes.
func (c *Catalog) UnmaskedColumns(kind models.Kind) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, chunk := range c.entries[kind.Index()].chunks {
			columns := chunk.memo.columns.get(func() []byte { return encodeColumns(chunk.values) })
			if !yield(columns) {
				return
			}
		}
	}
}

func encodeColumns(entries []Entry) []byte {
	var out []byte
	for i := range entries {
		if i > 0 {
			out = append(out, ',')
		}
		out = entries[i].stored.AppendColumns(out)
	}
	return bytes.Clone(out) // without the spare capacity
}
