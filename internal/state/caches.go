package state

import (
	"unsafe"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// Caches are the sections of one [cache.Cache], which share its memory. Their keys are hashes and stamps,
// not ids, so they stay right when the database is restored.
type Caches struct {
	*cache.Cache
	Edits *cache.Section[PartKey, []models.Edit]  // unmasked
	Past  *cache.Section[PartKey, weighedCatalog] // catalogs other than the published one
	Diffs *cache.Section[PartKey, []models.Edit]  // masked, for showing
}

// PartKey names something that is worked out from the items of a change, a release or a comparison.
type PartKey struct {
	Of   string // a change's fingerprint, or whatever else names those items
	Part string
}

// Subject implements [cache.Key].
func (k PartKey) Subject() string { return k.Of }

func newCaches() Caches {
	c := cache.New()
	return Caches{
		Cache: c,
		Edits: &cache.Section[PartKey, []models.Edit]{Cache: c, Weigh: WeighEdits},
		Past:  &cache.Section[PartKey, weighedCatalog]{Cache: c, Weigh: weightOf},
		Diffs: &cache.Section[PartKey, []models.Edit]{Cache: c, Weigh: WeighEdits},
	}
}

// EditBytes is the size of an edit without its items.
const EditBytes = int(unsafe.Sizeof(models.Edit{}))

// WeighEdits returns the memory that edits hold, with their items.
func WeighEdits(edits []models.Edit) cache.Weight {
	w := cache.Weight{Own: cap(edits) * EditBytes}
	for _, edit := range edits {
		AddItem(&w, edit.Before)
		AddItem(&w, edit.After)
		if edit.Drift != nil {
			AddItem(&w, edit.Drift.Item)
		}
	}
	return w
}

// AddItem adds an item to a weight. A masked item is a copy, and any other may be shared with the catalog.
func AddItem(w *cache.Weight, item *models.Item) {
	if item.HasMask() {
		w.Own += item.Bytes()
	} else {
		w.Items += item.Bytes()
	}
}

// leastCatalogBytes is the least that a cached catalog counts as, so that few are kept. Each keeps alive the items
// that later releases replace, and their size is not known when it is cached.
const leastCatalogBytes = 8 << 20

type weighedCatalog struct {
	Catalog *catalog.Catalog
	weight  cache.Weight
}

func weightOf(c weighedCatalog) cache.Weight { return c.weight }

// Weighed wraps a function that makes a catalog, so that the result can be kept in [Caches.Past]. Its weight is
// what it does not share with the published catalog.
func (c *Call) Weighed(compute func() (*catalog.Catalog, error)) func() (weighedCatalog, error) {
	return func() (weighedCatalog, error) {
		made, err := compute()
		if err != nil {
			return weighedCatalog{}, err
		}
		index, items := made.BytesBeyond(c.Catalog)
		weight := cache.Weight{Own: max(index, leastCatalogBytes), Items: items}
		return weighedCatalog{Catalog: made, weight: weight}, nil
	}
}
