package router

import (
	"sync"

	"github.com/featreg/featreg/models"
)

// health is one source's reads and their times, since they were last taken.
type health struct {
	mu     sync.Mutex
	counts models.SourceCounts
}

func (h *health) note(j *job) {
	if j.counts.Reads == 0 { // the caller hung up
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.counts.Add(models.SourceCounts{SourceID: j.source.id, Reads: j.counts.Reads, Misses: j.counts.Misses, Errors: j.counts.Errors})
	h.counts.Times[models.LatencyBucket(j.took)]++
}

// takeHealth returns the counts of the sources that were read since the last call.
func (r *Router) takeHealth() (all []models.SourceCounts) {
	r.catalog.Load().sources.Scan(func(_ int64, s *source) bool {
		s.health.mu.Lock()
		defer s.health.mu.Unlock()
		if s.health.counts.Reads > 0 {
			all, s.health.counts = append(all, s.health.counts), models.SourceCounts{}
		}
		return len(all) < models.MaxMonitoredSources
	})
	return all
}
