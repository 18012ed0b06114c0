package health

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// These bound what a flood of reports can cost a replica.
const (
	// maxWaitingRows bounds the counts that wait to be told from repeats, at about 16 MiB.
	maxWaitingRows = 250_000
	// maxIDsPerMinute is enough for 2,500 routers. Further counts are taken as if they had no id.
	maxIDsPerMinute = 10_000
	// maxEarlySaves is how many reports between two regular saves can ask for one at once.
	maxEarlySaves = 5
)

// readIntake sums up routers' counts between saves, so the database's work does not grow with the fleet.
type readIntake struct {
	mu sync.Mutex
	// waiting has the reports with an id, by its digest. Another replica may have counted them, and
	// asking about many at once keeps a report from costing a query.
	waiting     map[string]fleet.Report
	waitingRows int
	unsaved     unsavedReads

	saving sync.Mutex
	direct directReads
	// ids counts the reports with an id since old ones were last deleted.
	ids        atomic.Int64
	earlySaves atomic.Int64
}

// unsavedReads is what has been counted since the last save.
type unsavedReads struct {
	all      healthstore.Reads
	canaries map[canaryRun]*canaryReads
}

// Count takes the counts in a router's report. It reports whether they look so bad for the router's
// canary that they should be saved and judged at once.
func (s *Service) Count(ctx context.Context, report fleet.Report) (alarming bool) {
	hasID := report.Counts != nil && report.Counts.ID != ""
	if !hasID || s.reads.ids.Add(1) > maxIDsPerMinute {
		s.admit([]fleet.Report{report})
	} else if isFull := s.reads.queue(report); isFull {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), state.ProbeTimeout)
		defer cancel()
		_ = s.admitWaiting(ctx) // they are counted all the same, and the next save logs the fault
	}
	// When a store fails for all routers, every report looks bad and none aborts the canary.
	return s.failsUnderCanary(report) && s.reads.earlySaves.Add(1) <= maxEarlySaves
}

func (in *readIntake) queue(report fleet.Report) (isFull bool) {
	counts := report.Counts
	digest := sha256.Sum256([]byte(report.Router + "/" + counts.ID))
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.waiting == nil {
		in.waiting = map[string]fleet.Report{}
	}
	in.waiting[hex.EncodeToString(digest[:16])] = report

	const reportRows = 20 // about what the rest of a report weighs
	in.waitingRows += reportRows + len(counts.Features) + len(counts.Registrations) + len(counts.Sets)
	for _, source := range report.Sources {
		in.waitingRows += 1 + len(source.Times)
	}
	return in.waitingRows > maxWaitingRows
}

// admitWaiting counts the waiting reports that no replica has counted. Without the database it counts them all.
func (s *Service) admitWaiting(ctx context.Context) error {
	s.reads.mu.Lock()
	waiting := s.reads.waiting
	s.reads.waiting = nil
	s.reads.waitingRows = 0
	s.reads.mu.Unlock()
	if len(waiting) == 0 {
		return nil
	}
	digests := slices.Collect(maps.Keys(waiting))
	var fresh map[string]bool
	err := s.replica.WriteAside(ctx, func(db *gorm.DB) (err error) {
		fresh, err = healthstore.ClaimCounts(db, digests, s.replica.Now())
		return err
	})
	var reports []fleet.Report
	for digest, report := range waiting {
		if err != nil || fresh[digest] {
			reports = append(reports, report)
		}
	}
	s.admit(reports)
	if err != nil {
		return fmt.Errorf("tell new reports from repeats: %w", err)
	}
	return nil
}

// circumstances is what reports must share to be summed up before their items are looked up.
type circumstances struct {
	view           *state.View
	side           fleet.Side
	canary         *state.Canary
	byRegistration bool
}

// reportSums is the counts of some reports, by kind and id.
type reportSums [models.KindCount]map[int64]*models.ItemCounts

func (sums *reportSums) add(kind models.Kind, rows []models.ItemCounts) {
	if sums[kind.Index()] == nil {
		sums[kind.Index()] = make(map[int64]*models.ItemCounts, len(rows))
	}
	byID := sums[kind.Index()]
	for i := range rows {
		row := &rows[i]
		sum := byID[row.ID]
		if sum == nil {
			byID[row.ID] = new(*row)
		} else if max(sum.Reads, sum.Calls, sum.Micros) <= models.MaxCount {
			sum.Outcomes = sum.Plus(row.Outcomes)
			sum.Micros += row.Micros
		}
	}
}

// admit counts reports that are no repeats.
func (s *Service) admit(reports []fleet.Report) {
	groups := map[circumstances]*reportSums{}
	for _, report := range reports {
		s.takeSources(report.Sources)
		if report.Counts == nil {
			continue
		}
		key := circumstances{
			view:           report.View,
			side:           report.Side,
			canary:         report.Canary,
			byRegistration: report.Counts.Registrations != nil,
		}
		if groups[key] == nil {
			groups[key] = &reportSums{}
		}
		groups[key].add(models.Feature, report.Counts.Features)
		groups[key].add(models.Registration, report.Counts.Registrations)
		groups[key].add(models.FeatureSet, report.Counts.Sets)
	}
	for key, sums := range groups {
		reads, usage := knownOf(sums, key)
		s.intake.add(models.DayOf(s.replica.Now()), usage)
		s.addUnsaved(reads, key)
	}
}

// knownOf keeps the items that are published, or in the routers' canary. So made-up ids take no room.
func knownOf(sums *reportSums, key circumstances) (healthstore.Reads, map[int64]models.Counts) {
	reads := healthstore.Reads{}
	usage := map[int64]models.Counts{}
	for i, kind := range models.AllKinds() {
		for id, sum := range sums[i] {
			ref := models.Ref{Kind: kind, ID: id}
			isInCanary := key.canary != nil && key.canary.Items[ref]
			if !isInCanary && key.view.Catalog.Entry(ref) == nil {
				continue
			}
			reads[ref] = sum.Outcomes
			if kind == models.Feature {
				usage[id] = sum.Usage()
			}
		}
	}
	return reads, usage
}

func (s *Service) addUnsaved(reads healthstore.Reads, key circumstances) {
	s.reads.mu.Lock()
	defer s.reads.mu.Unlock()
	unsaved := &s.reads.unsaved
	if unsaved.all == nil {
		*unsaved = unsavedReads{all: healthstore.Reads{}, canaries: map[canaryRun]*canaryReads{}}
	}
	unsaved.all.AddAll(reads)
	for _, canary := range key.view.Canaries {
		if key.side == fleet.NeitherSide || key.side != fleet.WithoutCanary && key.canary != canary {
			continue
		}
		counted := unsaved.ofCanary(runOf(key.view, canary))
		switch key.side {
		case fleet.WithCanary:
			counted.own.AddAll(reads)
			counted.byRegistration = counted.byRegistration || key.byRegistration
		case fleet.BeforeCanary:
			counted.addEarlier(reads)
		default:
			counted.others.AddAll(reads)
		}
	}
	// A canary that started while these reads waited took its baseline without them.
	latest := s.replica.View()
	for _, canary := range latest.Canaries {
		if key.side == fleet.WithoutCanary && key.view.CanaryOf(canary.Change) == nil {
			unsaved.ofCanary(runOf(latest, canary)).addEarlier(reads)
		}
	}
}

func (u *unsavedReads) ofCanary(run canaryRun) *canaryReads {
	if u.canaries[run] == nil {
		u.canaries[run] = newCanaryReads()
	}
	return u.canaries[run]
}
