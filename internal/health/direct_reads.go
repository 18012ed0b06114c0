package health

import (
	"fmt"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// directReads remembers which items this replica has stored as read today, so that each costs one write a day.
type directReads struct {
	day   models.Day
	saved map[models.Ref]bool
}

// news lists the items among some reads that callers asked for by their own ids, and that are not stored as such.
func (d *directReads) news(published *catalog.Catalog, reads healthstore.Reads, today models.Day) (items []models.Ref) {
	if d.day != today {
		*d = directReads{day: today, saved: map[models.Ref]bool{}}
	}
	for ref := range reads {
		if !d.saved[ref] && isReadDirectly(published, reads, ref) {
			items = append(items, ref)
		}
	}
	return items
}

func (d *directReads) markSaved(items []models.Ref) {
	for _, ref := range items {
		d.saved[ref] = true
	}
}

// isReadDirectly is true of a registration, and of a feature that had more calls than its registrations explain.
func isReadDirectly(published *catalog.Catalog, reads healthstore.Reads, ref models.Ref) bool {
	if ref.Kind != models.Feature {
		return ref.Kind == models.Registration
	}
	var explained int64
	for id := range published.Dependents(ref) {
		explained += reads[models.Ref{Kind: models.Registration, ID: id}].Calls
	}
	// A call that is under way during a report is counted by feature first, and by registration in the next.
	const underWay = 100
	return explained == 0 || reads[ref].Calls > explained+explained/underWay
}

// LastDirectReads returns the last day on which callers asked for each of some items by its own id, if they ever
// did. Routers that see no registrations count every read as such a read of a feature.
func (s *Service) LastDirectReads(c *state.Call, items []models.Ref) (map[models.Ref]models.Day, error) {
	last, err := healthstore.LastDirectReads(c.DB, items)
	if err != nil {
		return nil, fmt.Errorf("look up when registrations were last read: %w", err)
	}
	s.reads.mu.Lock()
	defer s.reads.mu.Unlock()
	for _, ref := range items {
		if _, isRead := s.reads.unsaved.all[ref]; isRead && isReadDirectly(c.Catalog, s.reads.unsaved.all, ref) {
			last[ref] = models.DayOf(c.Now)
		}
	}
	return last, nil
}
