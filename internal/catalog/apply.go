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

// apply is [Catalog.Apply] that also returns the items whose problems have changed.
func (c *Catalog) apply(revision int64, edits []models.Edit) (next *Catalog, changedProblems []models.Ref) {
	next = &Catalog{
		Revision: revision, site: c.site, entries: c.entries, links: c.links, names: c.names, setLinks: c.setLinks,
		problemCount: c.problemCount,
	}
	var byKind [models.KindCount][]*models.Edit
	for i := range edits {
		at := edits[i].Kind.Index()
		byKind[at] = append(byKind[at], &edits[i])
	}
	// An item is affected if its row changes, or that of an item that it reads through.
	var affectedParents []int64
	for i, kind := range models.Kinds() {
		affected, duplicates := next.putEdits(c, kind, byKind[i])
		for _, id := range affectedParents {
			affected = slices.AppendSeq(affected, c.Dependents(models.Ref{Kind: kind.Spec().Parent, ID: id}))
		}
		affected = sortedSet(affected)
		toCheck := sortedSet(append(duplicates, affected...))
		changedProblems = append(changedProblems, next.recheck(kind, toCheck)...)
		affectedParents = affected
	}
	_, namesakes := next.putEdits(c, models.FeatureSet, byKind[models.FeatureSet.Index()])
	sets := c.setsAffectedBy(edits, c.changesStanding)
	next.relinkSets(c, sets)
	return next, append(changedProblems, next.recheck(models.FeatureSet, sortedSet(append(namesakes, sets...)))...)
}

func sortedSet(ids []int64) []int64 {
	slices.Sort(ids)
	return slices.Compact(ids)
}

// putEdits puts the edits of one kind into c, which is still being built from old. It returns
// the items whose rows changed, and those that may have gained or lost a duplicate or a namesake.
func (c *Catalog) putEdits(old *Catalog, kind models.Kind, edits []*models.Edit) (changedRows, duplicates []int64) {
	entries := make([]update[Entry], len(edits))
	inParallel(len(edits), chunkSize, func(i int) {
		entries[i] = update[Entry]{value: c.newEntry(edits[i]), drop: edits[i].After == nil}
	})
	var links []update[link]
	for i, edit := range edits {
		entry := &entries[i].value
		was := old.Entry(edit.Ref())
		existed := was != nil
		exists := edit.After != nil
		switch {
		case existed && exists:
			entry.Problems = was.Problems // until it is checked again
			if slices.Equal(was.stored.Row, edit.After.Row) && was.stored.Copies == edit.After.Copies {
				continue
			}
		case existed:
			c.problemCount -= len(was.Problems)
		}
		changedRows = append(changedRows, edit.ID)
		if existed && exists && was.link == entry.link {
			continue
		}
		if existed {
			links = append(links, update[link]{value: was.link, drop: true})
		}
		if exists {
			links = append(links, update[link]{value: entry.link})
		}
	}
	at := kind.Index()
	c.entries[at] = c.entries[at].with(entries)
	c.links[at] = c.links[at].with(links)
	namesakes := c.putNames(old, kind, edits)
	return changedRows, append(namesakes, old.duplicatesOfAll(kind, links)...)
}

// duplicatesOfAll lists the items that have the parent and the signature of any of the links.
func (c *Catalog) duplicatesOfAll(kind models.Kind, links []update[link]) []int64 {
	if c.Len(kind) == 0 {
		return nil
	}
	var ids []int64
	listed := map[link]bool{}
	for _, changed := range links {
		group := link{parent: changed.value.parent, signature: changed.value.signature}
		if !listed[group] {
			listed[group] = true
			ids = slices.AppendSeq(ids, c.duplicates(kind, group))
		}
	}
	return ids
}

func (c *Catalog) newEntry(edit *models.Edit) Entry {
	item := edit.After
	if item == nil {
		return Entry{ID: edit.ID}
	}
	// The signature leaves secrets out, or a warning about a duplicate would confirm a guess at one.
	masked := item.Masked()
	entry := Entry{ID: edit.ID, Item: masked, stored: item}
	entry.link = link{parent: noParent, signature: signatureOf(masked), id: edit.ID}
	if parent, ok := item.Parent(c.site); ok {
		entry.link.parent = parent.ID
	}
	return entry
}

// recheck runs the rules on some items of c, which is still being built, and returns those whose
// problems have changed. The rules see masked items, so no message can quote a secret.
func (c *Catalog) recheck(kind models.Kind, ids []int64) []models.Ref {
	entries := make([]*Entry, len(ids))
	problems := make([][]models.Problem, len(ids))
	inParallel(len(ids), chunkSize, func(i int) {
		entries[i] = c.Entry(models.Ref{Kind: kind, ID: ids[i]})
		if entries[i] != nil {
			problems[i] = models.Check(c, c.site, entries[i].Item)
		}
	})
	var updates []update[Entry]
	var changed []models.Ref
	for i, entry := range entries {
		if entry == nil || slices.EqualFunc(entry.Problems, problems[i], models.Problem.Same) {
			continue
		}
		c.problemCount += len(problems[i]) - len(entry.Problems)
		checked := *entry
		checked.Problems = problems[i]
		updates = append(updates, update[Entry]{value: checked})
		changed = append(changed, entry.Item.Ref())
	}
	c.entries[kind.Index()] = c.entries[kind.Index()].with(updates)
	return changed
}

// inParallel calls do for each index below n. It takes another core for each perCore of them, while there is one.
func inParallel(n, perCore int, do func(i int)) {
	workers := min(runtime.GOMAXPROCS(0), n/perCore+1)
	doShare := func(worker int) {
		for i := worker * n / workers; i < (worker+1)*n/workers; i++ {
			do(i)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { doShare(worker) })
	}
	doShare(0)
	group.Wait()
}
