package router

import (
	"sync"

	"github.com/featreg/featreg/models"
)

// counters are one feature's reads since they were last taken. Only features in the index
// have any, so no caller can make them grow.
type counters struct {
	mu     sync.Mutex
	counts models.Counts
}

func (c *counters) add(counts models.Counts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts = c.counts.Plus(counts)
}

func (c *counters) take() models.Counts {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.counts
	c.counts = models.Counts{}
	return counts
}

// TakeUsage returns the counts of each feature that was read since the last call.
func (r *Router) TakeUsage() []models.FeatureCounts {
	usage := []models.FeatureCounts{}
	r.index.Load().features.Scan(func(id int64, f *feature) bool {
		if counts := f.usage.take(); counts.Reads > 0 {
			usage = append(usage, models.FeatureCounts{FeatureID: id, Counts: counts})
		}
		return true
	})
	return usage
}

// returnUsage puts back counts that did not reach the registry.
func (r *Router) returnUsage(usage []models.FeatureCounts) {
	features := r.index.Load().features
	for _, counts := range usage {
		if f, ok := features.Get(counts.FeatureID); ok {
			f.usage.add(counts.Counts)
		}
	}
}
