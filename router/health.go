package router

import (
	"sync"

	"github.com/featreg/featreg/models"
)

// health is one source's reads and their times, since they were last taken.
type health struct {
	mu     sync.Mutex
	counts models.SourceCounts
	// total is never taken.
	total models.Outcomes
}

func (h *health) add(j *job) {
	if j.counts.Reads == 0 { // the caller hung up
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.counts.Add(models.SourceCounts{
		SourceID: j.source.id,
		Reads:    j.counts.Reads,
		Misses:   j.counts.Misses,
		Errors:   j.counts.Errors,
	})
	h.counts.Times[models.LatencyBucket(j.took)]++
	h.total.AddCall(j.counts.Reads, j.counts.Misses, j.counts.Errors, 0)
}

func (h *health) addUnconvertible(count int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.total.Unconvertible += count
}

// ReadsBySource returns how all reads of each data source have ended since the router got it, by id.
func (r *Router) ReadsBySource() map[int64]models.Outcomes {
	reads := map[int64]models.Outcomes{}
	r.index.Load().sources.Scan(func(id int64, s *source) bool {
		s.health.mu.Lock()
		defer s.health.mu.Unlock()
		reads[id] = s.health.total
		return true
	})
	return reads
}

// takeHealth returns the counts of the sources that were read since the last call.
func (r *Router) takeHealth() []models.SourceCounts {
	var all []models.SourceCounts
	r.index.Load().sources.Scan(func(_ int64, s *source) bool {
		if counts := s.health.take(); counts.Reads > 0 {
			all = append(all, counts)
		}
		return len(all) < models.MaxMonitoredSources
	})
	return all
}

func (h *health) take() models.SourceCounts {
	h.mu.Lock()
	defer h.mu.Unlock()
	counts := h.counts
	h.counts = models.SourceCounts{}
	return counts
}
