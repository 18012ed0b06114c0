package state

import (
	"unsafe"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// Caches are the shelves of one [cache]. Their keys are hashes and stamps, not ids, so they stay right
// when the database is restored.
type Caches struct {
	*cache.Cache
	Edits *cache.Section[PartKey, []models.Edit]
	Past  *cache.Section[PartKey, weighedCatalog]
	Diffs *cache.Section[PartKey, []models.Edit] // masked, for showing
}

// PartKey names something that is worked out from the items of a change, a release or a comparison.
type PartKey struct {
	Of   string // a change's fingerprint, or whatever else names those items
	Part string
}

func (k PartKey) Subject() string { return k.Of }

func newCaches() Caches {
	c := cache.New()
	return Caches{
		Cache: c,
		Edits: &cache.Section[PartKey, []models.Edit]{Cache: c, Weigh: WeighEdits},
		Past:  &cache.Section[PartKey, weighedCatalog]{Cache: c, Weigh: func(c weighedCatalog) cache.Weight { return c.weight }},
		Diffs: &cache.Section[PartKey, []models.Edit]{Cache: c, Weigh: WeighEdits},
	}
}

const EditBytes = int(unsafe.Sizeof(models.Edit{}))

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

func AddItem(w *cache.Weight, item *models.Item) {
	if item.HasMask() { // then it is a copy
		w.Own += item.Bytes()
	} else {
		w.Items += item.Bytes()
	}
}

// leastCatalogBytes keeps catalogs few. Each also holds on to what later releases replace, which cannot be weighed yet.
const leastCatalogBytes = 8 << 20

type weighedCatalog struct {
	Catalog *catalog.Catalog
	weight  cache.Weight
}

// Weighed makes a catalog's computation one for [cached]. It weighs what it does not share with the published one.
func (c *Call) Weighed(compute func() (*catalog.Catalog, error)) func() (weighedCatalog, error) {
	return func() (weighedCatalog, error) {
		made, err := compute()
		if err != nil {
			return weighedCatalog{}, err
		}
		index, items := made.BytesBeyond(c.Catalog)
		return weighedCatalog{Catalog: made, weight: cache.Weight{Own: max(index, leastCatalogBytes), Items: items}}, nil
	}
}
