package health

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// takeSources sums up routers' counts between saves, so the database's work does not grow with the fleet.
func (s *Service) takeSources(sources []models.SourceCounts) {
	published := s.replica.View().Catalog
	m := &s.monitor
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unsaved == nil {
		m.unsaved = map[string]*models.SourceCounts{}
	}
	for _, counts := range sources {
		if published.Item(models.Ref{Kind: models.Datasource, ID: counts.SourceID}) == nil {
			continue
		}
		name := strconv.FormatInt(counts.SourceID, 10)
		if m.unsaved[name] == nil {
			if len(m.unsaved) == models.MaxMonitoredSources { // no more would be stored
				continue
			}
			m.unsaved[name] = &models.SourceCounts{}
		}
		m.unsaved[name].Add(counts)
	}
}

// saveSources stores routers' counts. It drops what it cannot save, which would later count in the wrong minute.
func (s *Service) saveSources(ctx context.Context) error {
	s.monitor.mu.Lock()
	unsaved := s.monitor.unsaved
	s.monitor.unsaved = nil
	s.monitor.mu.Unlock()
	// A few at a time, because one history can take half a MiB, and other writes wait for the lock.
	const sourcesPerSave = 50
	for names := range slices.Chunk(slices.Sorted(maps.Keys(unsaved)), sourcesPerSave) {
		add := func(tx *gorm.DB) error { return addToSources(tx, names, unsaved, s.replica.Now()) }
		if err := s.writeHistory(ctx, add); err != nil {
			return fmt.Errorf("save the sources' counts: %w", err)
		}
	}
	return nil
}

func addToSources(tx *gorm.DB, names []string, counts map[string]*models.SourceCounts, now time.Time) error {
	histories, err := sourceSeries.Load(tx, names...)
	if err != nil {
		return err
	}
	for _, name := range names {
		if histories[name] == nil {
			histories[name] = timeline[models.SourceCounts]{}
		}
		histories[name].at(minuteOf(now)).Add(*counts[name])
		histories[name].trim()
	}
	return sourceSeries.Save(tx, histories, database.MillisOf(now), models.MaxMonitoredSources)
}
