package catalog

import (
	"iter"
	"slices"

	"github.com/featreg/featreg/models"
)

// Masked is a catalog with no way to a secret. It is what use cases give to the pages and to REST.
// Its methods are those of [Catalog], unless they say otherwise.
type Masked struct {
	Revision int64

	full *Catalog
}

// Masked returns the catalog without the methods that lead to secrets.
func (c *Catalog) Masked() *Masked { return &Masked{Revision: c.Revision, full: c} }

// Assumptions returns the site's numbers.
func (m *Masked) Assumptions() models.Assumptions { return m.full.Assumptions() }

// Len counts the items of a kind.
func (m *Masked) Len(kind models.Kind) int { return m.full.Len(kind) }

// All yields the entries of a kind, by id.
func (m *Masked) All(kind models.Kind) iter.Seq[*Entry] { return m.full.All(kind) }

// Item returns an item, or nil.
func (m *Masked) Item(ref models.Ref) *models.Item { return m.full.Item(ref) }

// Parent returns the item that another reads through, or nil.
func (m *Masked) Parent(item *models.Item) *models.Item { return m.full.Parent(item) }

// Problems returns what is wrong with an item.
func (m *Masked) Problems(ref models.Ref) []models.Problem { return m.full.Problems(ref) }

// ProblemsAfter returns what would be wrong with an item once it is edited.
func (m *Masked) ProblemsAfter(edit models.Edit) []models.Problem {
	return m.full.Apply(m.Revision, []models.Edit{edit}).Problems(edit.Ref())
}

// ProblemsAddedBy returns the problems that some edits would add.
func (m *Masked) ProblemsAddedBy(edits []models.Edit) []models.Problem {
	_, added := m.full.Check(edits, func(models.Problem) bool { return false })
	return added
}

// AllProblems yields the problems of all items, by kind and id.
func (m *Masked) AllProblems() iter.Seq[models.Problem] { return m.full.AllProblems() }

// CountDependents counts a source's features, or a feature's registrations.
func (m *Masked) CountDependents(ref models.Ref) int { return m.full.CountDependents(ref) }

// FirstDependents returns some of a source's features, or of a feature's registrations.
func (m *Masked) FirstDependents(ref models.Ref, limit int) []*models.Item {
	return m.full.FirstDependents(ref, limit)
}

// SetsOf lists, by id, the feature sets that depend on an item.
func (m *Masked) SetsOf(ref models.Ref) []*models.Item { return m.full.SetsOf(ref) }

// Named yields the ids of the items of a kind that have a name, in any case.
func (m *Masked) Named(kind models.Kind, name string) iter.Seq[int64] {
	return m.full.Named(kind, name)
}

// Called lists the ids of the items of a kind that a name may stand for.
func (m *Masked) Called(kind models.Kind, name string) []int64 { return m.full.Called(kind, name) }

// Resolve reads an id or a name.
func (m *Masked) Resolve(kind models.Kind, idOrName string) (models.Ref, error) {
	return m.full.Resolve(kind, idOrName)
}

// ColumnName is what people call a registration's column in a feature set.
func (m *Masked) ColumnName(registration *models.Item) string {
	return models.ColumnName(registration, m.full.site, m.Item)
}

// Descendants lists all that reads through some items of one kind, directly or not, by kind and id.
func (m *Masked) Descendants(items []*models.Item) []*models.Item {
	if len(items) == 0 {
		return nil
	}
	var ids []int64
	for _, item := range items {
		ids = slices.AppendSeq(ids, m.full.Dependents(item.Ref()))
	}
	slices.Sort(ids)
	childKind := items[0].Kind.Spec().Child
	children := make([]*models.Item, len(ids))
	for i, id := range ids {
		children[i] = m.Item(models.Ref{Kind: childKind, ID: id})
	}
	return slices.Concat(children, m.Descendants(children))
}

// Facets counts the items of a kind by team, owner, tag and map_func.
func (m *Masked) Facets(kind models.Kind) *Facets { return m.full.Facets(kind) }

// CountUnnamed counts the items of a kind that have no name.
func (m *Masked) CountUnnamed(kind models.Kind) int {
	return m.Len(kind) - m.full.names[kind.Index()].size
}

// OwnColumns lists the site's own columns that the items of a kind have.
func (m *Masked) OwnColumns(kind models.Kind) []string { return m.full.OwnColumns(kind) }

// CheckQuery refuses a query that names an item or a column which does not exist.
func (m *Masked) CheckQuery(query Query) error { return m.full.CheckQuery(query) }

// Find returns a page of the items that match a query.
func (m *Masked) Find(query Query) Result { return m.full.Find(query) }

// Search looks for text in the items of every kind, and as a store key.
func (m *Masked) Search(text string, limit int) models.Search { return m.full.Search(text, limit) }

// SearchKey is MatchKey for a text that was typed into a search.
func (m *Masked) SearchKey(text string, hasHits bool, limit int) models.KeyMatches {
	return m.full.SearchKey(text, hasHits, limit)
}

// MatchKey lists the registrations that could have built a store key.
func (m *Masked) MatchKey(key string, limit int) models.KeyMatches {
	return m.full.MatchKey(key, limit)
}

// LookAlikes lists the features that a new one may be a duplicate of.
func (m *Masked) LookAlikes(like models.Likeness, limit int) []models.LookAlike {
	return m.full.LookAlikes(like, limit)
}
