package health

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// A report that comes again is known for this long, and among this many.
const (
	reportMemory      = 7 * 24 * time.Hour
	reportsRemembered = 1_000_000
)

// writeHistory takes the lock on the state, but is no activity: only the monitor's page need follow it.
func (s *Service) writeHistory(ctx context.Context, work func(tx *gorm.DB) error) error {
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error {
		return db.Transaction(func(tx *gorm.DB) error {
			if _, err := store.LockState(tx); err != nil {
				return err
			}
			return work(tx)
		})
	})
}

// TakeReports counts messages from graph loaders. One whose bytes it has seen before, on any
// replica, is passed over. One that is no report counts as malformed.
func (s *Service) TakeReports(ctx context.Context, bodies [][]byte) error {
	digests := make([]string, len(bodies))
	for i, body := range bodies {
		digests[i] = fmt.Sprintf("%x", sha256.Sum256(body))
	}
	return s.writeHistory(ctx, func(tx *gorm.DB) error {
		now := s.replica.Now()
		fresh, err := healthstore.ClaimReports(tx, digests, database.MillisOf(now))
		if err != nil || len(fresh) == 0 {
			return err
		}
		var reports []models.BatchReport
		for _, digest := range fresh {
			if report, err := models.ParseBatchReport(bodies[slices.Index(digests, digest)], now); err != nil {
				s.replica.Log().WarnContext(ctx, "skipped a malformed report from a graph loader", "error", err)
			} else {
				reports = append(reports, report)
			}
		}
		if err := addIngestion(tx, reports, len(fresh)-len(reports), now); err != nil {
			return err
		}
		return addDistributions(tx, reports, now)
	})
}

func addIngestion(tx *gorm.DB, reports []models.BatchReport, malformed int, now time.Time) error {
	stored, err := ingestionSeries.Load(tx)
	if err != nil {
		return err
	}
	history := timeline[batches]{}
	maps.Copy(history, stored[sole])
	for _, report := range reports {
		history.at(minuteOf(report.At)).add(batches{Records: report.Records, Times: models.Latencies{models.LatencyBucket(report.Took()): 1}})
	}
	if malformed > 0 {
		history.at(minuteOf(now)).Malformed += int64(malformed)
	}
	history.trim()
	return ingestionSeries.Save(tx, map[string]timeline[batches]{sole: history}, database.MillisOf(now), 1)
}

func addDistributions(tx *gorm.DB, reports []models.BatchReport, now time.Time) error {
	names := map[string]bool{}
	for _, report := range reports {
		for name := range report.Distributions {
			names[name] = true
		}
	}
	if len(names) == 0 {
		return nil
	}
	distributions, err := distributionSeries.Load(tx, slices.Collect(maps.Keys(names))...)
	if err != nil {
		return err
	}
	for i := range reports {
		for name, values := range reports[i].Distributions {
			distributions[name] = withBatch(distributions[name], &reports[i], values)
		}
	}
	return distributionSeries.Save(tx, distributions, database.MillisOf(now), models.MaxDistributions)
}

func (s *Service) forgetReports(ctx context.Context) error {
	if s.config.Queue == "" {
		return nil
	}
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error {
		return healthstore.PurgeReports(db, database.MillisOf(s.replica.Now().Add(-reportMemory)), reportsRemembered)
	})
}

// NoteQueue keeps why this replica cannot take loaders' reports, or nil, and logs when that changes.
func (s *Service) NoteQueue(ctx context.Context, fault error) {
	why := ""
	if fault != nil {
		why = models.Clip(models.MaskText(fault.Error()), models.MaxRefusalChars)
	}
	switch before := s.monitor.queueFault.Swap(&why); {
	case why != "" && (before == nil || *before == ""):
		s.replica.Log().ErrorContext(ctx, "cannot take graph loaders' reports", "error", why)
	case why == "":
		s.replica.Log().InfoContext(ctx, "taking graph loaders' reports", "queue", s.config.Queue)
	}
}

// takeSources sums up routers' counts between saves, so the database's work does not grow with the fleet.
func (s *Service) takeSources(sources []models.SourceCounts) {
	published, m := s.replica.View().Catalog, &s.monitor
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

// saveSources drops what it cannot save, which would otherwise count in the wrong minute.
func (s *Service) saveSources(ctx context.Context) error {
	s.monitor.mu.Lock()
	unsaved := s.monitor.unsaved
	s.monitor.unsaved = nil
	s.monitor.mu.Unlock()
	// A few at a time, because one history can take half a MiB, and other writes wait for the lock.
	const sourcesASave = 50
	for names := range slices.Chunk(slices.Sorted(maps.Keys(unsaved)), sourcesASave) {
		err := s.writeHistory(ctx, func(tx *gorm.DB) error { return addToSources(tx, names, unsaved, s.replica.Now()) })
		if err != nil {
			return err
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
