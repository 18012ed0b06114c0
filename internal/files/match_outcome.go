package files

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// outcome is what matching makes of an entry.
type outcome uint8

const (
	pending  outcome = iota
	put              // it becomes an operation
	reused           // its item is published, and stays as it is
	repeated         // it is about the same item as another entry, and has been merged into that
)

// take makes a published item the entry's, to edit or to reuse.
func (m *matcher) take(e *entry, item *models.Item, by models.MatchedBy) {
	e.matchedBy = by
	e.current = item
	earlier := m.result.byRef[item.Ref()]
	switch {
	case !m.mayEdit(e, item):
		m.reuse(e)
	case earlier != nil:
		m.repeat(earlier, e)
	default:
		m.result.byRef[item.Ref()] = e
		m.settle(e, put)
	}
}

// mayEdit reports whether an entry is meant to edit the item that it has been matched with.
func (m *matcher) mayEdit(e *entry, item *models.Item) bool {
	switch {
	case e.isOnboarded():
		return false
	case e.pointsAtItem():
		return true
	case m.teamOf(e) == "" && len(m.authorTeams) != 1 && e.hasOtherNameThan(item):
		return false // nothing but its content says that the item is this author's
	}
	return m.isOwn(e, item)
}

// reuse leaves an entry's item as it is.
func (m *matcher) reuse(e *entry) {
	item := e.current
	switch {
	case e.matchedBy == models.ByContent || e.agreesWith(item):
		if name := e.givenName(); name != "" && name != item.Meta.Name {
			why := models.Say("%s is reused as it is, and keeps its name %q", item.Ref(), item.Title())
			m.warn(e.place(models.FieldName), why)
		}
	case e.pointsAtItem():
		m.fail(e.place(""), models.Say(
			"%s does not read what this row says, and a sheet that names feature sets edits no item; correct the row, or leave its id out to add one",
			item.Ref()))
	default:
		m.fail(e.place(""), models.Say(
			"%s has this name, but does not read what this row says, and a sheet that names feature sets edits no item; correct the row, or choose another name",
			item.Ref()))
	}
	m.reused[item.Ref()] = true
	m.settle(e, reused)
}

func (m *matcher) settle(e *entry, as outcome) {
	e.outcome = as
	m.noteName(e, e.givenName())
}

// refuse reports why an entry has no item. field may be "".
func (m *matcher) refuse(e *entry, field string, why models.Message) {
	m.fail(e.place(field), why)
	m.giveUp(e)
}

// giveUp lets an entry whose item cannot be told stand for a new one without a name. So its other fields, and the
// entries that refer to it, can still be checked.
func (m *matcher) giveUp(e *entry) {
	if e.current != nil && m.result.byRef[e.current.Ref()] == e {
		delete(m.result.byRef, e.current.Ref())
	}
	m.settle(e, put)
	m.lostTrack = true
	e.faulty = true
	e.current = nil
	e.fields = slices.DeleteFunc(e.fields, func(f field) bool { return f.name == models.FieldName })
	if !isPlaceholder(e.id) {
		e.id = ""
	}
}

// finish gives an entry the id by which others refer to it, and lists it in the result.
func (m *matcher) finish(e *entry) {
	switch {
	case e.outcome == repeated:
		e.current = e.repeats.current
		if e.repeats.id == "" && isPlaceholder(e.id) {
			e.repeats.id = e.id
		}
		m.giveID(e, m.idOf(e.repeats))
	case e.current != nil:
		m.giveID(e, m.idOf(e))
	}
	m.result.rows = append(m.result.rows, e)
	if e.outcome == put {
		m.result.entries = append(m.result.entries, e)
	}
}

// repeat handles a second entry for one item. Only a feature on the rows of one table may stand twice, or an
// item on a sheet that names feature sets. Its entries must agree.
func (m *matcher) repeat(earlier, e *entry) {
	where := earlier.place("").Message()
	inOneTable := earlier.repeatable && e.repeatable && earlier.section == e.section
	if !inOneTable && !e.isOnboarded() {
		m.refuseRepeat(e, where)
		return
	}
	e.outcome = repeated
	e.repeats = earlier
	for _, f := range e.fields {
		first := earlier.field(f.name)
		switch {
		case f.name == m.kind.Spec().Key: // one row may give a placeholder, and another the id
		case first == nil:
			f.at = noColumn // it has no cell on the earlier row
			earlier.fields = append(earlier.fields, f)
		case first.value == "":
			first.value = f.value
		case f.value != "" && !f.value.Equal(first.value):
			why := models.Say("this is the same %s as in %s, but its %s differs", e.kind.Noun(), where, f.label())
			m.fail(e.place(f.name), why)
		}
	}
}

func (m *matcher) refuseRepeat(e *entry, where models.Message) {
	key := m.kind.Spec().Key
	if given := e.field(key); given != nil && given.value.IsNumber() {
		m.refuse(e, key, models.Say("%s %s is also in %s; keep one of them", key, given.value, where))
		return
	}
	m.refuse(e, "", models.Say(
		"this is the same %s as in %s; remove one, or give each an id of its own", e.kind.Noun(), where))
}
