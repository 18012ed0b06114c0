package registry

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// usageInterval is how often a replica saves the counts that it has been sent.
const usageInterval = 15 * time.Second

// intake sums up routers' counts between saves, so the database's work does not grow with the fleet.
type intake struct {
	mu      sync.Mutex
	unsaved map[models.Day]map[int64]models.Counts

	saving sync.Mutex
	purged models.Day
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
	unsaved, in.unsaved = in.unsaved, nil
	return unsaved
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

// countsOfKnownFeatures sums up a report's usage of the features that are published, or in the router's canary.
func (v *view) countsOfKnownFeatures(usage []models.FeatureCounts, canaryID int64) map[int64]models.Counts {
	canary := v.canary(canaryID)
	counts := map[int64]models.Counts{}
	for _, reported := range usage {
		ref := models.Ref{Kind: models.Feature, ID: reported.FeatureID}
		if v.catalog.Item(ref) != nil || canary != nil && canary.items[ref] {
			counts[ref.ID] = counts[ref.ID].Plus(reported.Counts).Capped()
		}
	}
	return counts
}

// SaveUsage stores the counts that this replica has been sent, as [Registry.Run] does at
// intervals. It keeps for the next time what it could not save.
func (r *Registry) SaveUsage(ctx context.Context) (err error) {
	in := &r.intake
	in.saving.Lock()
	defer in.saving.Unlock()
	unsaved, first := in.take(), models.DayOf(r.Now())-models.UsageDays
	if unsaved == nil {
		return nil
	}
	err = r.writeAside(ctx, func(db *gorm.DB) error {
		return db.Transaction(func(tx *gorm.DB) error {
			for _, day := range slices.Sorted(maps.Keys(unsaved)) {
				if err := store.AddUsage(tx, day, unsaved[day]); err != nil {
					return err
				}
			}
			if in.purged == first {
				return nil
			}
			return store.PurgeUsage(tx, first)
		})
	})
	if err == nil {
		in.purged = first
		return nil
	}
	for day, counts := range unsaved {
		if day >= first { // or a long outage would keep every day
			in.add(day, counts)
		}
	}
	return err
}

// keepUsage saves counts until ctx ends, and once more then.
func (r *Registry) keepUsage(ctx context.Context) {
	r.every(ctx, usageInterval, nil, "save routers' usage", r.SaveUsage)
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), usageInterval)
	defer cancel()
	if err := r.SaveUsage(last); err != nil {
		r.log.ErrorContext(ctx, "lost the last of routers' usage", "error", err)
	}
}
