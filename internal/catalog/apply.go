package catalog

import (
	"runtime"
	"slices"
	"sync"

	"github.com/featreg/featreg/models"
)

// Apply returns the catalog at another revision: c with each edit's After in place.
// No two edits may be of one item.
func (c *Catalog) Apply(revision int64, edits []models.Edit) *Catalog {
	next, _ := c.apply(revision, edits)
	return next
}

// apply also returns the items whose problems are not what they were.
func (c *Catalog) apply(revision int64, edits []models.Edit) (*Catalog, []models.Ref) {
	next := &Catalog{Revision: revision, site: c.site, entries: c.entries, links: c.links, problems: c.problems}
	var byKind [3][]*models.Edit
	for i := range edits {
		at := edits[i].Kind.Index()
		byKind[at] = append(byKind[at], &edits[i])
	}
	var rejudged []models.Ref
	var moved []int64 // items of the previous kind whose dependents must be checked again
	for i, kind := range models.Kinds() {
		var below []int64
		for _, id := range moved {
			below = slices.AppendSeq(below, c.Dependents(models.Ref{Kind: kind.Spec().Parent, ID: id}))
		}
		edited, twins := next.place(c, kind, byKind[i])
		moved = sortedSet(append(below, edited...))
		rejudged = append(rejudged, next.judge(kind, sortedSet(append(twins, moved...)))...)
	}
	return next, rejudged
}

func sortedSet(ids []int64) []int64 {
	slices.Sort(ids)
	return slices.Compact(ids)
}

// place puts the edits of one kind into c, which is still under construction. It returns
// the items whose rows changed, and those that may have gained or lost a duplicate.
func (c *Catalog) place(old *Catalog, kind models.Kind, edits []*models.Edit) (edited, twins []int64) {
	entries := make([]update[Entry], len(edits))
	inParallel(len(edits), func(i int) {
		entries[i] = update[Entry]{value: c.newEntry(edits[i]), drop: edits[i].After == nil}
	})
	var links []update[link]
	groups := map[link]bool{}
	relink := func(l link, drop bool) {
		links = append(links, update[link]{l, drop})
		if group := (link{parent: l.parent, signature: l.signature}); old.Len(kind) > 0 && !groups[group] {
			groups[group] = true
			twins = slices.AppendSeq(twins, old.twins(kind, l))
		}
	}
	for i, edit := range edits {
		entry, was := &entries[i].value, old.Entry(edit.Ref())
		if was != nil && edit.After != nil {
			entry.Problems = was.Problems // until judge says otherwise
			if slices.Equal(was.stored.Row, edit.After.Row) && was.stored.Copies == edit.After.Copies {
				continue
			}
		} else if was != nil {
			c.problems -= len(was.Problems)
		}
		edited = append(edited, edit.ID)
		if was != nil && was.link != entry.link {
			relink(was.link, true)
		}
		if edit.After != nil && (was == nil || was.link != entry.link) {
			relink(entry.link, false)
		}
	}
	at := kind.Index()
	c.entries[at], c.links[at] = c.entries[at].with(entries), c.links[at].with(links)
	return edited, twins
}

func (c *Catalog) newEntry(edit *models.Edit) Entry {
	item := edit.After
	if item == nil {
		return Entry{ID: edit.ID}
	}
	// The signature leaves secrets out, or a warning about a duplicate would confirm a guess at one.
	masked := item.Masked()
	entry := Entry{ID: edit.ID, Item: masked, stored: item}
	entry.link = link{parent: noParent, signature: masked.Signature(), id: edit.ID}
	if parent, ok := item.Parent(c.site); ok {
		entry.link.parent = parent.ID
	}
	return entry
}

// judge runs the rules on some items of c, which is still under construction. They see
// masked items, so no message can quote a secret.
func (c *Catalog) judge(kind models.Kind, ids []int64) []models.Ref {
	entries, verdicts := make([]*Entry, len(ids)), make([][]models.Problem, len(ids))
	inParallel(len(ids), func(i int) {
		if entries[i] = c.Entry(models.Ref{Kind: kind, ID: ids[i]}); entries[i] != nil {
			verdicts[i] = models.Check(c, c.site, entries[i].Item)
		}
	})
	var updates []update[Entry]
	var changed []models.Ref
	for i, entry := range entries {
		if entry == nil || slices.EqualFunc(entry.Problems, verdicts[i], models.Problem.Same) {
			continue
		}
		c.problems += len(verdicts[i]) - len(entry.Problems)
		judged := *entry
		judged.Problems = verdicts[i]
		updates = append(updates, update[Entry]{value: judged})
		changed = append(changed, entry.Item.Ref())
	}
	c.entries[kind.Index()] = c.entries[kind.Index()].with(updates)
	return changed
}

// inParallel calls do for each index below n, on all cores if there are enough to be worth it.
func inParallel(n int, do func(i int)) {
	workers := min(runtime.GOMAXPROCS(0), n/chunkSize+1)
	share := func(worker int) {
		for i := worker * n / workers; i < (worker+1)*n/workers; i++ {
			do(i)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { share(worker) })
	}
	share(0)
	group.Wait()
}
