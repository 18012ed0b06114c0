package faults_test

import (
	"maps"

	"github.com/featreg/featreg/models"
)

// model is what featreg should hold, worked out without any of its code.
type model struct {
	published items
	tables    rows
	releases  []edits
}

type edit struct {
	before, after item
	// found is the row that a change which settles drift expects in the table.
	found *row
}

type edits map[models.Ref]edit

// change is one that is open.
type change struct {
	id      int64
	version int
	status  models.Status
	edits   edits
	// byAuthor is unset for reverts and drift, which may bring back faults that were there before.
	byAuthor bool
}

func (e edit) writesRow() bool { return e.found != nil || e.before.row != e.after.row }

// expected is the row that the edit takes the table to hold.
func (e edit) expected() row {
	if e.found != nil {
		return *e.found
	}
	return e.before.row
}

// stale reports whether an item has been published since the edits were made.
func (m *model) stale(all edits) bool {
	for ref, e := range all {
		if m.published[ref] != e.before {
			return true
		}
	}
	return false
}

// overwrites reports whether the edits would write over a hand edit that they do not know of.
func (m *model) overwrites(all edits) bool {
	for ref, e := range all {
		if e.writesRow() && m.tables[ref] != e.expected() {
			return true
		}
	}
	return false
}

func (all items) orphan(ref models.Ref) bool {
	it, exists := all[ref]
	_, hasParent := all[models.Ref{Kind: ref.Kind.Spec().Parent, ID: it.parent}]
	return exists && ref.Kind != models.Datasource && !hasParent
}

// orphans reports whether some item would have no parent after the edits, and whether that is new for one.
func (m *model) orphans(all edits) (some, fresh bool) {
	after := maps.Clone(m.published)
	for ref, e := range all {
		set(after, ref, e.after)
	}
	for ref := range after {
		if after.orphan(ref) {
			some = true
			fresh = fresh || !m.published.orphan(ref)
		}
	}
	return some, fresh
}

// parentOf names the item that a row of a kind refers to.
func (r row) parentOf(kind models.Kind) models.Ref {
	return models.Ref{Kind: kind.Spec().Parent, ID: r.parent}
}

// breaksTables reports whether, because of a hand edit, the edits would leave a row in the tables without its
// parent. The catalog alone shows neither of the two ways.
func (m *model) breaksTables(all edits) bool {
	for ref, e := range all {
		// A row begins to refer to a published item whose row is gone.
		parent := e.after.parentOf(ref.Kind)
		_, isPublished := m.published[parent]
		_, hasRow := m.tables[parent]
		if e.after.parent != e.expected().parent && isPublished && !hasRow && !all[parent].writesRow() {
			return true
		}
	}
	for ref, stored := range m.tables {
		// A row that was pointed at its parent by hand stays, and the parent goes.
		parent := all[stored.parentOf(ref.Kind)]
		parentGoes := parent.after == item{} && parent.expected() != row{}
		if parentGoes && stored.parent != m.published[ref].parent && !all[ref].writesRow() {
			return true
		}
	}
	return false
}

func (m *model) publish(all edits) {
	for ref, e := range all {
		set(m.published, ref, e.after)
		if e.writesRow() {
			set(m.tables, ref, e.after.row)
		}
	}
	m.releases = append(m.releases, all)
}

// revert undoes a release. Of an item that has moved on, it undoes only the fields that the release touched.
func (m *model) revert(revision int) edits {
	undo := edits{}
	for ref, was := range m.releases[revision-1] {
		var none item
		current := m.published[ref]
		after := was.before
		switch {
		case was.before == none && was.after == none, current == none && was.after != none:
			continue
		case was.before != none && was.after != none:
			after.parent = undone(was.before.parent, was.after.parent, current.parent)
			after.text = undone(was.before.text, was.after.text, current.text)
			after.name = undone(was.before.name, was.after.name, current.name)
		}
		if after != current {
			undo[ref] = edit{before: current, after: after}
		}
	}
	return undo
}

// undone returns what a revert makes of one field: it stays current unless the release changed it.
func undone[T comparable](before, after, current T) T {
	if before == after {
		return current
	}
	return before
}

// settle adopts all drift, or puts it back.
func (m *model) settle(adopt bool) edits {
	settling := edits{}
	either := m.published.rows()
	maps.Copy(either, m.tables)
	for ref := range either {
		published := m.published[ref]
		found := m.tables[ref]
		e := edit{before: published, after: published, found: &found}
		if adopt {
			e.after.row = found
			if found == (row{}) {
				e.after = item{}
			}
		}
		if found != published.row {
			settling[ref] = e
		}
	}
	return settling
}
