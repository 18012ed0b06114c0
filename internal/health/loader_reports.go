package health

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// A report that comes again is known for this long, and among this many.
const (
	reportMemory      = 7 * 24 * time.Hour
	reportsRemembered = 1_000_000
)

// writeHistory runs work under the lock on the state. It does not count as activity, which would reload every
// open page: only the monitor's page follows it.
func (s *Service) writeHistory(ctx context.Context, work func(tx *gorm.DB) error) error {
	return s.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		tx.Quietly()
		return work(tx.DB)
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
		if err != nil {
			return fmt.Errorf("claim loaders' reports: %w", err)
		}
		if len(fresh) == 0 {
			return nil
		}
		var reports []models.BatchReport
		for _, digest := range fresh {
			body := bodies[slices.Index(digests, digest)]
			report, err := models.ParseBatchReport(body, now)
			if err != nil {
				s.replica.Log().WarnContext(ctx, "skipped a malformed report from a graph loader", "error", err)
				continue
			}
			reports = append(reports, report)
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
	maps.Copy(history, stored[onlySubject])
	for _, report := range reports {
		times := models.Latencies{models.LatencyBucket(report.Took()): 1}
		history.at(minuteOf(report.At)).add(batches{Records: report.Records, Times: times})
	}
	if malformed > 0 {
		history.at(minuteOf(now)).Malformed += int64(malformed)
	}
	history.trim()
	edited := map[string]timeline[batches]{onlySubject: history}
	return ingestionSeries.Save(tx, edited, database.MillisOf(now), 1)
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
	before := database.MillisOf(s.replica.Now().Add(-reportMemory))
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error {
		return healthstore.PurgeReports(db, before, reportsRemembered)
	})
}

// NoteQueue keeps why this replica cannot take loaders' reports, or nil once it can. An outage is logged once.
func (s *Service) NoteQueue(ctx context.Context, fault error) {
	why := ""
	if fault != nil {
		why = models.Clip(secrets.MaskText(fault.Error()), models.MaxRefusalChars)
	}
	before := s.monitor.queueFault.Swap(&why)
	wasFailing := before != nil && *before != ""
	switch {
	case why != "" && !wasFailing:
		s.replica.Log().ErrorContext(ctx, "cannot take graph loaders' reports", "error", why)
	case why == "":
		s.replica.Log().InfoContext(ctx, "taking graph loaders' reports", "queue", s.config.Queue)
	}
}
