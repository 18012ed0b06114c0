package files

import (
	"math"
	"slices"

	"github.com/featreg/featreg/models"
)

// addForeign lets a new item keep the id that it has in another registry if it can, because callers ask by number.
func (m *matcher) addForeign(e *entry) {
	ref := models.Ref{Kind: m.kind, ID: *e.foreignID}
	obstacle := m.obstacleToID(e, ref)
	if obstacle.IsZero() {
		e.id = models.Integer(ref.ID)
		m.result.byRef[ref] = e
	} else if m.kind == models.Feature {
		why := models.Say("%s, so this one gets a new id, by which callers must ask for it", obstacle)
		m.warn(e.place(models.ColFeatureID), why)
	}
	m.settle(e, put)
}

// obstacleToID says why an entry's new item may not have an id, or returns the zero Message.
func (m *matcher) obstacleToID(e *entry, ref models.Ref) models.Message {
	if m.catalog.Get(ref) != nil || m.result.byRef[ref] != nil {
		return models.Say("%s is another item here", ref)
	}
	if m.wasPublished(ref.ID) { // a caller may still ask for it
		return models.Say("%s was deleted here", ref)
	}
	team := m.teamOf(e)
	if team == "" {
		team = m.catalog.NewItemsTeam
	}
	for _, other := range m.catalog.Teams {
		if other.Policy.IDRange.Has(ref.ID) && other.Name != team {
			return models.Say("%s is in the id range of the team %s", ref, other.Name)
		}
	}
	return models.Message{}
}

// wasPublished reports whether a release ever held an item with a new entry's foreign id. One query answers for
// all such entries.
func (m *matcher) wasPublished(id int64) bool {
	if !m.hasPastIDs {
		ids, err := m.catalog.PastIDs(m.kind, m.spanOfNewForeignIDs())
		if err != nil {
			m.exceed(err)
		}
		m.pastIDs = ids
		m.hasPastIDs = true
	}
	_, found := slices.BinarySearch(m.pastIDs, id)
	return found
}

// spanOfNewForeignIDs goes from the lowest to the highest foreign id of the entries that have found no item.
func (m *matcher) spanOfNewForeignIDs() models.IDRange {
	span := models.IDRange{First: math.MaxInt64, Last: math.MinInt64}
	for _, e := range m.entries[m.kind.Index()] {
		if e.foreignID != nil && e.outcome == pending {
			span.First = min(span.First, *e.foreignID)
			span.Last = max(span.Last, *e.foreignID)
		}
	}
	return span
}
