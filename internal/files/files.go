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
	Schema   *models.Schema
	Site     models.Assumptions
	// Partial is set if All yields only some of the items, such as a search's results.
	Partial bool
	// Get returns an item, or nil.
	Get func(models.Ref) *models.Item
	// All yields a kind's items in order of id.
	All func(models.Kind) iter.Seq[*models.Item]
}
