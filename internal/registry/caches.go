package registry

import (
	"unsafe"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// caches are the shelves of one [cache]. Their keys are hashes and stamps, not ids, so they stay right
// when the database is restored.
type caches struct {
	*cache
	edits    *shelf[partKey, []models.Edit]
	verdicts *shelf[verdictKey, *verdict]
	past     *shelf[partKey, weighedCatalog]
	diffs    *shelf[partKey, []models.Edit] // masked, for showing
	reaches  *shelf[partKey, *catalog.Reach]
}

// partKey names something that is worked out from the items of a change, a release or a comparison.
type partKey struct {
	of   string // a change's fingerprint, or whatever else names those items
	part string
}

func (k partKey) subject() string { return k.of }

type verdictKey struct {
	fingerprint string
	restores    int64
	stamp       string
	tables      *tables.Tables
}

func (k verdictKey) subject() string { return k.fingerprint }

func newCaches() caches {
	c := newCache()
	return caches{
		cache:    c,
		edits:    &shelf[partKey, []models.Edit]{cache: c, weigh: weighEdits},
		verdicts: &shelf[verdictKey, *verdict]{cache: c, weigh: weighVerdict},
		past:     &shelf[partKey, weighedCatalog]{cache: c, weigh: func(c weighedCatalog) weight { return c.weight }},
		diffs:    &shelf[partKey, []models.Edit]{cache: c, weigh: weighEdits},
		reaches:  &shelf[partKey, *catalog.Reach]{cache: c, weigh: weighReach},
	}
}

const editBytes = int(unsafe.Sizeof(models.Edit{}))

func weighEdits(edits []models.Edit) weight {
	w := weight{own: cap(edits) * editBytes}
	for _, edit := range edits {
		w.addItem(edit.Before)
		w.addItem(edit.After)
		if edit.Drift != nil {
			w.addItem(edit.Drift.Item)
		}
	}
	return w
}

func (w *weight) addItem(item *models.Item) {
	if item.HasMask() { // then it is a copy
		w.own += item.Bytes()
	} else {
		w.items += item.Bytes()
	}
}

func weighVerdict(v *verdict) weight {
	w := weighEdits(v.masked)
	w.own += cap(v.mapFuncs)*editBytes + models.ProblemsBytes(v.checks)
	w.own += len(v.demands.deleted) * int(unsafe.Sizeof(deletion{}))
	for _, conflict := range v.conflicts {
		w.own += int(unsafe.Sizeof(conflict))
		w.addItem(conflict.Base)
		w.addItem(conflict.Proposed)
	}
	return w
}

// leastCatalogBytes keeps catalogs few. Each also holds on to what later releases replace, which cannot be weighed yet.
const leastCatalogBytes = 8 << 20

type weighedCatalog struct {
	catalog *catalog.Catalog
	weight  weight
}

// weighed makes a catalog's computation one for [cached]. It weighs what it does not share with the published one.
func (c *call) weighed(compute func() (*catalog.Catalog, error)) func() (weighedCatalog, error) {
	return func() (weighedCatalog, error) {
		made, err := compute()
		if err != nil {
			return weighedCatalog{}, err
		}
		index, items := made.BytesBeyond(c.catalog)
		return weighedCatalog{catalog: made, weight: weight{own: max(index, leastCatalogBytes), items: items}}, nil
	}
}

func weighReach(reach *catalog.Reach) weight { return weight{own: reach.Bytes()} }
