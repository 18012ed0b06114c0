package registry

import (
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

const (
	// cachedEdits lets the largest change stay in memory while it is being reviewed.
	cachedEdits = 2 * models.MaxOps
	// cachedCatalogs is few, because a catalog far in the past shares little with the current one.
	cachedCatalogs = 4
	cacheIdleTime  = 5 * time.Minute
)

// caches hold what is costly to work out and can never change. Their keys are hashes
// and stamps, not ids, so they stay right when the database is restored.
type caches struct {
	edits    *otter.Cache[string, []models.Edit] // by a change's fingerprint
	verdicts *otter.Cache[verdictKey, *verdict]
	past     *otter.Cache[string, *catalog.Catalog] // by a release's stamp
	// diffs are masked edits, for showing. A cache that is full of well-used entries turns a large
	// new one away, so these have room for the largest change, its release and two comparisons.
	diffs   *otter.Cache[string, []models.Edit]
	reaches *otter.Cache[string, *catalog.Reach]
}

type verdictKey struct {
	fingerprint string
	restores    int64
	stamp       string
	tables      *tables.Tables
}

func newCaches() caches {
	return caches{
		edits:    newCache[string](cachedEdits, func(edits []models.Edit) int { return len(edits) }),
		verdicts: newCache[verdictKey](cachedEdits, func(v *verdict) int { return len(v.masked) + len(v.checks) }),
		past:     newCache[string](cachedCatalogs, func(*catalog.Catalog) int { return 0 }),
		diffs:    newCache[string](2*cachedEdits, func(edits []models.Edit) int { return len(edits) }),
		reaches:  newCache[string](cachedEdits, (*catalog.Reach).Len),
	}
}

func newCache[K comparable, V any](capacity uint64, size func(V) int) *otter.Cache[K, V] {
	return otter.Must(&otter.Options[K, V]{
		MaximumWeight:    capacity,
		Weigher:          func(_ K, value V) uint32 { return uint32(size(value)) + 1 }, // bounded by the limit on a change
		ExpiryCalculator: otter.ExpiryAccessing[K, V](cacheIdleTime),
	})
}

// cached returns a key's value, computing it if need be.
func cached[K comparable, V any](cache *otter.Cache[K, V], key K, compute func() (V, error)) (V, error) {
	if value, ok := cache.GetIfPresent(key); ok {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		cache.Set(key, value)
	}
	return value, err
}
