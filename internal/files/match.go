package files

import "github.com/featreg/featreg/models"

// matcher finds the item that each entry of one kind is about. Every format, and onboarding, goes through it.
type matcher struct {
	*resolver
	kind      models.Kind
	published identityIndex
	// described holds, by identity, the entries without an id that say something which nothing published says.
	described map[string]*entry
	// namesakes remembers the answers of [matcher.namesakesOf] for the names that several items have.
	namesakes map[nameInTeam]namesakes
	// pastIDs is what [matcher.wasPublished] has loaded, if hasPastIDs is set.
	pastIDs    []int64
	hasPastIDs bool
}

// matchKind takes all entries through one step before the next, so that a weaker match cannot take an item from a
// stronger one, whatever the order of the rows.
func (s *resolver) matchKind(kind models.Kind) {
	m := &matcher{resolver: s, kind: kind, described: map[string]*entry{}, namesakes: map[nameInTeam]namesakes{}}
	m.published = identityIndex{catalog: s.catalog, claims: s.result.byRef}
	entries := onboardingLast(s.entries[kind.Index()])
	for _, step := range []func(*entry){m.byID, m.byName, m.bySameRow, m.byContent, m.byRole, m.asNew} {
		for _, e := range entries {
			if e.outcome == pending && !s.stopped() {
				step(e)
			}
		}
	}
	for _, e := range entries {
		m.finish(e)
	}
}

// byID takes an id at its word, unless it is another registry's.
func (m *matcher) byID(e *entry) {
	id, isNumber := e.id.Int()
	key := m.kind.Spec().Key
	switch {
	case isNumber && e.section.origin == elsewhere:
		m.noteForeignID(e, id)
	case isNumber:
		m.takeID(e, id)
	case isName(e.id):
		m.takeNamed(e)
	case e.id != "" && !isPlaceholder(e.id):
		m.refuse(e, key, models.Say("%s must be a whole number", key))
	}
	if e.outcome == pending && e.unclear {
		m.giveUp(e)
	}
}

func (m *matcher) takeID(e *entry, id int64) {
	ref := models.Ref{Kind: m.kind, ID: id}
	item := m.catalog.Get(ref)
	switch {
	case item == nil && m.result.byRef[ref] != nil:
		m.repeat(m.result.byRef[ref], e)
	case item == nil:
		m.result.byRef[ref] = e
		m.settle(e, put)
	case m.isStranger(e, item):
		m.refuse(e, m.kind.Spec().Key, models.Say(
			"%s is %q of the team %s, and reads something else; leave the id out to add an item, or move it and edit it in two changes",
			ref, item.Title(), item.Meta.Team))
	default:
		m.take(e, item, models.ByID)
	}
}

// isStranger reports whether an entry has nothing but its id in common with an item. That id was then most likely
// copied from another registry.
func (m *matcher) isStranger(e *entry, item *models.Item) bool {
	team := m.teamOf(e)
	switch {
	case e.section.origin == here, e.isOnboarded():
		return false
	case e.section.origin == probablyHere && item.Revision > e.section.note.Revision:
		return false // it has changed since the export, which is a conflict
	case team == "", team == item.Meta.Team, e.hasNameOf(item):
		return false
	case m.kind == models.Registration:
		return !e.agreesOn(models.ColFeatureID, item)
	}
	return !e.agreesWith(item)
}

// takeNamed is for an entry that has a name where its id belongs.
func (m *matcher) takeNamed(e *entry) {
	name := e.id.Text()
	m.noteName(e, name)
	e.id = ""
	ref, why := m.catalog.onlyCalled(m.kind, name)
	if !why.IsZero() {
		m.refuse(e, m.kind.Spec().Key, why)
		return
	}
	m.take(e, m.catalog.Get(ref), models.ByName)
}

// byName finds the item of the entry's name in its team. One of another team counts only if it reads the same.
func (m *matcher) byName(e *entry) {
	found := m.namesakesOf(e)
	switch {
	case len(found.own) == 1:
		m.take(e, found.own[0], models.ByName)
	case len(found.own) == 0 && len(found.others) == 1 && e.agreesWith(found.others[0]):
		m.take(e, found.others[0], models.ByName)
	}
	if e.outcome == put && !e.agreesWith(e.current) {
		e.outcome = pending // until byContent has seen that it describes no other item
	}
}

// byContent finds the item that does for routers what the entry says.
func (m *matcher) byContent(e *entry) {
	identity, found := m.published.find(e)
	if len(found) == 0 {
		e.identity = identity
	}
	switch {
	case e.current != nil && len(found) > 0:
		m.refuseTwo(e, e.current, found[0])
	case e.current != nil:
		e.outcome = put
		m.noteIdentity(e)
	case len(found) > 1:
		m.refuseAmbiguous(e, found)
	case len(found) == 1:
		if named := m.namesakesOf(e).first(); named != nil && !e.hasNameOf(found[0]) {
			m.refuseTwo(e, named, found[0])
			return
		}
		m.take(e, found[0], models.ByContent)
	}
}

func (m *matcher) refuseTwo(e *entry, named, alike *models.Item) {
	m.refuse(e, "", models.Say("this has the name of %s, but reads what %s does; correct one, or give its %s",
		named.Ref(), alike.Ref(), m.kind.Spec().Key))
}

func (m *matcher) refuseAmbiguous(e *entry, found []*models.Item) {
	if e.foreignID != nil {
		m.refuse(e, "", models.Say("this could be %s or %s here; give it the name of one of them",
			found[0].Ref(), found[1].Ref()))
		return
	}
	m.refuse(e, "", models.Say("this has no id and could be %s or %s; give its %s",
		found[0].Ref(), found[1].Ref(), m.kind.Spec().Key))
}

// byRole settles the entries that have an item's name or id, and read something else.
func (m *matcher) byRole(e *entry) {
	found := m.namesakesOf(e)
	switch {
	case m.kind == models.Registration:
		m.registrationByRole(e)
	case len(found.own) > 1:
		m.refuseAmbiguous(e, found.own)
	case len(found.others) > 0:
		other := found.others[0]
		m.refuse(e, models.FieldName, models.Say(
			"this name is that of %s of the team %s, which is not what this describes; choose another name, or give that team",
			other.Ref(), other.Meta.Team))
	default:
		m.refuseNamelessTwin(e)
	}
}

// registrationByRole takes a registration of the same feature and key type. Registrations share names, so a name
// counts for less here than content does.
func (m *matcher) registrationByRole(e *entry) {
	if e.isOnboarded() {
		return
	}
	if named := m.published.inSameRole(e); len(named) == 1 && m.isFree(named[0]) && m.isOwn(e, named[0]) {
		m.take(e, named[0], models.ByName)
	} else if twin := m.twinOf(e); twin != nil {
		m.take(e, twin, models.ByID)
	}
}

// asNew is for an entry that is about nothing published. It may still be about the same as an earlier one.
func (m *matcher) asNew(e *entry) {
	if e.foreignID != nil {
		m.addForeign(e)
		return
	}
	earlier := m.described[e.identity]
	if m.kind.HasUniqueNames() {
		named := m.named[m.kind.Index()][models.NameKey(e.givenName())]
		if len(named) > 0 && named[0].outcome == put {
			earlier = named[0]
		}
	}
	switch {
	case earlier == nil:
		m.noteIdentity(e)
		m.settle(e, put)
	case earlier.current != nil:
		m.take(e, earlier.current, models.ByContent)
	default:
		m.repeat(earlier, e)
	}
}

func (m *matcher) noteIdentity(e *entry) {
	if e.identity != "" && m.described[e.identity] == nil {
		m.described[e.identity] = e
	}
}
