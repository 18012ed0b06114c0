// Package files turns YAML, JSON, CSV and xlsx files into operations, and items
// into such files. It owns what a cell or a missing id means and which items
// pruning may delete. Whether the operations are valid is the registry's business.
//
// Reading has two steps. Each format's reader yields entries that remember their
// place in the file; then entries are matched with the catalog and become operations.
package files

import (
	"iter"

	"github.com/featreg/featreg/models"
)

// Published is the published state that files are written from or compared with.
type Published struct {
	// Registry tells this registry's exports from another's.
	Registry string
	Revision int64
	// StampAt returns the stamp of the release with a revision. It tells this registry's history from that of a copy.
	StampAt func(revision int64) (string, error)
	Schema  *models.Schema
	Site    models.Assumptions
	// Partial is set if All yields only some of the items, such as a search's results.
	Partial bool
	// Get returns an item, or nil.
	Get func(models.Ref) *models.Item
	// All yields a kind's items in order of id.
	All   func(models.Kind) iter.Seq[*models.Item]
	Names Names
	// AuthorTeams are those in which the author of an import may propose. With none, any team may be the author's.
	AuthorTeams []string
	// NewItemsTeam is the team of a new item that is given none.
	NewItemsTeam string
	// Teams are all the teams, for their id ranges.
	Teams []models.Team
	// PastIDs lists, in order, the ids in a range that any release has had. Only an import needs it.
	PastIDs func(models.Kind, models.IDRange) ([]int64, error)
}

// Names is the catalog's index by name.
type Names interface {
	// Named yields the ids of the items that have a name.
	Named(kind models.Kind, name string) iter.Seq[int64]
	// Called lists the ids of the items that a name may stand for, such as the registrations of a named feature.
	Called(kind models.Kind, name string) []int64
}
