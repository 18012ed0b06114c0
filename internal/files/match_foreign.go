package files

import "github.com/featreg/featreg/models"

// This file has the matcher's steps for entries whose ids are another registry's. Such an id alone matches nothing.

// noteForeignID sets the entry's id aside.
func (m *matcher) noteForeignID(e *entry, id int64) {
	e.foreignID = &id
	e.id = ""
	ref := e.section.foreignRef(m.kind, id)
	if earlier := m.byForeignRef[ref]; earlier != nil {
		m.repeat(earlier, e)
		return
	}
	m.byForeignRef[ref] = e
}

// isFree reports whether no entry edits an item.
func (m *matcher) isFree(item *models.Item) bool { return m.result.byRef[item.Ref()] == nil }

// atForeignID returns the item that has the entry's foreign id here, unless another entry edits it.
func (m *matcher) atForeignID(e *entry) *models.Item {
	if e.foreignID == nil || e.current != nil {
		return nil
	}
	item := m.catalog.Get(models.Ref{Kind: m.kind, ID: *e.foreignID})
	if item == nil || !m.isFree(item) {
		return nil
	}
	return item
}

// bySameRow takes the item with the same id and the same content. That tells duplicates apart where one registry
// began as a copy of the other.
func (m *matcher) bySameRow(e *entry) {
	item := m.atForeignID(e)
	if item == nil || !e.saysWhatItReads() || !e.agreesWith(item) {
		return
	}
	if e.hasNameOf(item) || m.namesakesOf(e).first() == nil {
		m.take(e, item, models.ByContent)
	}
}

// twinOf returns the item with the entry's foreign id, if it is in the same team and has the same role there.
func (m *matcher) twinOf(e *entry) *models.Item {
	item := m.atForeignID(e)
	if item == nil || !m.isOwn(e, item) || e.hasOtherNameThan(item) {
		return nil
	}
	for _, column := range roleColumns(item, m.catalog.Site) {
		if !e.agreesOn(column, item) {
			return nil
		}
	}
	return item
}

// roleColumns are those that an edit of an item would hardly ever change.
func roleColumns(item *models.Item, site models.Assumptions) []string {
	switch {
	case item.Kind == models.Datasource:
		return []string{models.ColSourceType}
	case item.IsLocalFill(site):
		return []string{models.ColRegisterType, models.ColMapFunc}
	case item.Kind == models.Registration:
		return []string{models.ColFeatureID, models.ColKeyType}
	}
	return []string{models.ColSourceID}
}

// refuseNamelessTwin does not guess whether a nameless source or feature is an edit of its twin, or another item.
func (m *matcher) refuseNamelessTwin(e *entry) {
	twin := m.twinOf(e)
	if twin != nil && twin.Meta.Name == "" && e.givenName() == "" {
		m.refuse(e, m.kind.Spec().Key, models.Say(
			"%s here reads something else, and no name tells whether it is the same; give both one name if it is, or name only this one",
			twin.Ref()))
	}
}
