package catalog

import (
	"cmp"
	"hash/maphash"
	"iter"
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

// nameEntry is a named item's place in the index by name. It holds a hash, so that no name is kept twice.
type nameEntry struct {
	hash uint64
	id   int64
}

func (n nameEntry) compare(other nameEntry) int {
	if n.hash != other.hash {
		return cmp.Compare(n.hash, other.hash)
	}
	return cmp.Compare(n.id, other.id)
}

// nameSeed differs between processes, which shows nowhere: the index is never stored or listed.
var nameSeed = maphash.MakeSeed()

func hashOfName(key string) uint64 { return maphash.String(nameSeed, key) }

func nameKeyOf(item *models.Item) string {
	if item == nil {
		return ""
	}
	return models.NameKey(item.Meta.Name)
}

// Named yields, in order, the ids of the items of a kind that have a name, in any case. There are several only
// among registrations, and where a duplicate is older than the rule against it.
func (c *Catalog) Named(kind models.Kind, name string) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		key := models.NameKey(name)
		names := &c.names[kind.Index()]
		first := nameEntry{hash: hashOfName(key), id: math.MinInt64}
		for entry := range names.from(names.seek(first)) {
			if entry.hash != first.hash {
				return
			}
			hasName := nameKeyOf(c.Item(models.Ref{Kind: kind, ID: entry.id})) == key
			if hasName && !yield(entry.id) {
				return
			}
		}
	}
}

// Namesake implements [models.ItemFinder].
func (c *Catalog) Namesake(ref models.Ref) (models.Ref, bool) {
	for id := range c.Named(ref.Kind, c.Item(ref).Meta.Name) {
		if id != ref.ID {
			return models.Ref{Kind: ref.Kind, ID: id}, true
		}
	}
	return models.Ref{}, false
}

// Called lists, in order, the ids of the items of a kind that a name may stand for. A registration without a name
// goes by that of its feature. So does any other, if that finds nothing.
func (c *Catalog) Called(kind models.Kind, name string) []int64 {
	ids := slices.Collect(c.Named(kind, name))
	if kind != models.Registration {
		return ids
	}
	var namedOtherwise []int64
	for feature := range c.Named(models.Feature, name) {
		for id := range c.Dependents(models.Ref{Kind: models.Feature, ID: feature}) {
			if c.Item(models.Ref{Kind: kind, ID: id}).Meta.Name == "" {
				ids = append(ids, id)
			} else {
				namedOtherwise = append(namedOtherwise, id)
			}
		}
	}
	if len(ids) == 0 {
		ids = namedOtherwise
	}
	return sortedSet(ids)
}

// Resolve reads an id or a name. An id need not be that of an item, but a name must stand for exactly one.
func (c *Catalog) Resolve(kind models.Kind, idOrName string) (models.Ref, error) {
	if id, isID := models.ParseID(idOrName); isID {
		return models.Ref{Kind: kind, ID: id}, nil
	}
	ref, refusal := OnlyOne(kind, idOrName, c.Called(kind, idOrName))
	if refusal != nil {
		return ref, refusal
	}
	return ref, nil
}

// OnlyOne returns the item that a name stands for, given the ids of all that it may, or says why there is none.
func OnlyOne(kind models.Kind, name string, ids []int64) (models.Ref, *models.Error) {
	name = models.Clip(name, models.MaxNameChars)
	switch len(ids) {
	case 0:
		return models.Ref{}, models.Refuse(models.NotFound, "there is no %s named %q", kind.Noun(), name)
	case 1:
		return models.Ref{Kind: kind, ID: ids[0]}, nil
	}
	return models.Ref{}, models.Refuse(models.Conflicting,
		"%q stands for more than one %s; give one of these ids: %s", name, kind.Noun(), models.ListIDs(ids))
}

// putNames brings the index by name up to date in c, which is still being built from old and has the edits'
// entries. It returns the items that may have gained or lost a problem with their names.
func (c *Catalog) putNames(old *Catalog, kind models.Kind, edits []*models.Edit) (toCheck []int64) {
	var updates []update[nameEntry]
	listed := map[string]bool{"": true}
	for _, edit := range edits {
		before := old.Item(edit.Ref())
		if before != nil && edit.After != nil && before.Meta.Name == edit.After.Meta.Name {
			continue
		}
		was, is := nameKeyOf(before), nameKeyOf(edit.After)
		if was != "" && was != is {
			entry := nameEntry{hash: hashOfName(was), id: edit.ID}
			updates = append(updates, update[nameEntry]{value: entry, drop: true})
		}
		if is != "" && was != is {
			updates = append(updates, update[nameEntry]{value: nameEntry{hash: hashOfName(is), id: edit.ID}})
		}
		if old.Len(kind) == 0 { // a new item is checked anyway
			continue
		}
		toCheck = append(toCheck, edit.ID)
		if !kind.HasUniqueNames() {
			continue
		}
		for _, key := range [...]string{was, is} {
			if !listed[key] {
				listed[key] = true
				toCheck = slices.AppendSeq(toCheck, old.Named(kind, key))
			}
		}
	}
	c.names[kind.Index()] = c.names[kind.Index()].with(updates)
	return toCheck
}

// isAboutName picks the warnings of a name that cannot stand for its item.
func isAboutName(problem models.Problem) bool {
	return problem.Field == models.FieldName && !problem.IsError()
}

// checkTakenName refuses an edit that takes up a name with a problem. c is the catalog after the edit.
func (c *Catalog) checkTakenName(report *models.Report, edit models.Edit, wasThere func(models.Problem) bool) {
	if !edit.TakesName() {
		return
	}
	for _, problem := range c.Problems(edit.Ref()) {
		if !isAboutName(problem) {
			continue
		}
		if !wasThere(problem) {
			problem.Severity = models.SeverityError
		}
		report.Problems = append(report.Problems, problem)
	}
}
