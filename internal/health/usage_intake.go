package health

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/models"
)

// usageInterval is how often a replica saves the counts that it has been sent.
const usageInterval = 15 * time.Second

// intake sums up routers' counts between saves, so the database's work does not grow with the fleet.
type intake struct {
	mu      sync.Mutex
	unsaved map[models.Day]map[int64]models.Counts

	saving       sync.Mutex
	purgedBefore models.Day
}

func (in *intake) add(day models.Day, counts map[int64]models.Counts) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.unsaved == nil {
		in.unsaved = map[models.Day]map[int64]models.Counts{}
	}
	if in.unsaved[day] == nil {
		in.unsaved[day] = map[int64]models.Counts{}
	}
	for id, more := range counts {
		in.unsaved[day][id] = in.unsaved[day][id].Plus(more).Capped()
	}
}

func (in *intake) take() (unsaved map[models.Day]map[int64]models.Counts) {
	in.mu.Lock()
	defer in.mu.Unlock()
	unsaved = in.unsaved
	in.unsaved = nil
	return unsaved
}

// days lists the days that have unsaved reports.
func (in *intake) days() []models.Day {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Collect(maps.Keys(in.unsaved))
}

// of returns a feature's counts on each day that has unsaved reports. Readers add these to what
// is stored, since saving first could keep a page waiting behind a publish.
func (in *intake) of(featureID int64) map[models.Day]models.Counts {
	in.mu.Lock()
	defer in.mu.Unlock()
	days := make(map[models.Day]models.Counts, len(in.unsaved))
	for day, counts := range in.unsaved {
		days[day] = counts[featureID]
	}
	return days
}

// lastRead returns the last day on which a feature has unsaved reads, or 0.
func (in *intake) lastRead(featureID int64) (last models.Day) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for day, counts := range in.unsaved {
		if counts[featureID].Reads > 0 {
			last = max(last, day)
		}
	}
	return last
}

// SaveUsage stores all counts that this replica has been sent, as [Service.Run] does at
// intervals. It keeps for the next time the daily sums that it could not save.
func (s *Service) SaveUsage(ctx context.Context) error {
	readsErr := s.SaveReads(ctx) // which also counts the reports that are waiting
	return errors.Join(s.saveDays(ctx), readsErr)
}

func (s *Service) saveDays(ctx context.Context) error {
	in := &s.intake
	in.saving.Lock()
	defer in.saving.Unlock()
	unsaved := in.take()
	if unsaved == nil {
		return nil
	}
	firstKept := models.DayOf(s.replica.Now()) - models.UsageDays
	save := func(tx *gorm.DB) error {
		for _, day := range slices.Sorted(maps.Keys(unsaved)) {
			if err := healthstore.AddUsage(tx, day, unsaved[day]); err != nil {
				return err
			}
		}
		if in.purgedBefore == firstKept {
			return nil
		}
		return healthstore.PurgeUsage(tx, firstKept)
	}
	if err := s.replica.WriteAside(ctx, func(db *gorm.DB) error { return db.Transaction(save) }); err != nil {
		in.putBack(unsaved, firstKept)
		return fmt.Errorf("save usage: %w", err)
	}
	in.purgedBefore = firstKept
	return nil
}

// putBack keeps counts for the next save. It drops the days that are too old, which a long outage would pile up.
func (in *intake) putBack(unsaved map[models.Day]map[int64]models.Counts, firstKept models.Day) {
	for day, counts := range unsaved {
		if day >= firstKept {
			in.add(day, counts)
		}
	}
}

// keepUsage saves counts until ctx ends, and once more then.
func (s *Service) keepUsage(ctx context.Context) {
	s.replica.Every(ctx, usageInterval, nil, "save routers' usage", s.saveDays)
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), usageInterval)
	defer cancel()
	if err := s.SaveUsage(last); err != nil {
		s.replica.Log().ErrorContext(ctx, "lost the last of routers' usage", "error", err)
	}
}
