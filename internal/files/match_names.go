package files

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// namesakes are the published items that have an entry's name.
type namesakes struct {
	// own are those in the entry's team.
	own, others []*models.Item
}

func (n namesakes) first() *models.Item {
	switch {
	case len(n.own) > 0:
		return n.own[0]
	case len(n.others) > 0:
		return n.others[0]
	}
	return nil
}

type nameInTeam struct{ name, team string }

// namesakesOf leaves out the items to which the files give another name. A registration has none, since its name
// does not identify it.
func (m *matcher) namesakesOf(e *entry) namesakes {
	name := e.givenName()
	if name == "" || !m.kind.HasUniqueNames() {
		return namesakes{}
	}
	key := nameInTeam{name: models.NameKey(name), team: m.teamOf(e)}
	found, isKnown := m.namesakes[key]
	if isKnown {
		return found
	}
	count := 0
	for id := range m.catalog.Names.Named(m.kind, name) {
		count++
		item := m.catalog.Get(models.Ref{Kind: m.kind, ID: id})
		claim := m.result.byRef[item.Ref()]
		switch {
		case claim != nil && claim.hasOtherNameThan(item):
		case m.isOwn(e, item):
			found.own = append(found.own, item)
		default:
			found.others = append(found.others, item)
		}
	}
	if count > 1 {
		m.namesakes[key] = found
	}
	return found
}

// teamOf returns the team that an entry or the options name, or "".
func (s *resolver) teamOf(e *entry) string {
	if team := e.givenTeam(); team != "" {
		return team
	}
	return s.options.Team
}

// isOwn reports whether an item is in an entry's team. An entry with no team is in all those of its author.
func (s *resolver) isOwn(e *entry, item *models.Item) bool {
	if team := s.teamOf(e); team != "" {
		return item.Meta.Team == team
	}
	_, isAuthors := slices.BinarySearch(s.authorTeams, item.Meta.Team)
	return isAuthors || len(s.authorTeams) == 0
}

// noteName lets other entries refer to one by a name.
func (s *resolver) noteName(e *entry, name string) {
	if name == "" {
		return
	}
	named := s.named[e.kind.Index()]
	key := models.NameKey(name)
	named[key] = append(named[key], e)
}
