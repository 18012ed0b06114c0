package health

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/health/healthstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// watchInterval is how often a replica saves the reads that it has heard of, and judges everyone's.
	watchInterval = 5 * time.Second
	// freshKept is how long reads stay apart, before they are folded into minutes and hours.
	freshKept = baseline.Slow + time.Minute
	// repeatsKnown is how long counts that are sent again are known as a repeat.
	repeatsKnown = 15 * time.Minute
)

// SaveReads stores the counts that this replica has been sent, as [Service.Run] does at intervals.
// It drops what it cannot save, which would later count in the wrong minute.
func (s *Service) SaveReads(ctx context.Context) error {
	s.reads.saving.Lock()
	defer s.reads.saving.Unlock()
	admitErr := s.admitWaiting(ctx)
	s.reads.mu.Lock()
	unsaved := s.reads.unsaved
	s.reads.unsaved = unsavedReads{}
	s.reads.mu.Unlock()
	if admitErr != nil || unsaved.all == nil {
		return admitErr
	}

	published := s.replica.View().Catalog
	now := s.replica.Now()
	direct := s.reads.direct.news(published, unsaved.all, models.DayOf(now))
	unsaved.all.AddAll(readsBySource(published, unsaved.all))
	err := s.replica.WriteAside(ctx, func(db *gorm.DB) error {
		if err := healthstore.AddFresh(db, now, unsaved.all); err != nil {
			return err
		}
		return healthstore.NoteDirectReads(db, models.DayOf(now), direct)
	})
	if err != nil {
		return fmt.Errorf("save routers' reads: %w", err)
	}
	s.reads.direct.markSaved(direct)
	return s.saveCanaries(ctx, unsaved.canaries)
}

// readsBySource sums up the reads of each data source's features.
func readsBySource(published *catalog.Catalog, reads healthstore.Reads) healthstore.Reads {
	sources := healthstore.Reads{}
	for ref, outcomes := range reads {
		if ref.Kind != models.Feature {
			continue
		}
		if source := published.Parent(published.Item(ref)); source != nil {
			sources.Add(source.Ref(), outcomes)
		}
	}
	return sources
}

// WatchReads saves routers' counts, and announces the items that have become unwell or have recovered.
// [Service.Run] does it every few seconds.
func (s *Service) WatchReads(ctx context.Context) error {
	s.reads.earlySaves.Store(0)
	if err := s.SaveReads(ctx); err != nil {
		return err
	}
	return s.judgeReads(ctx)
}

// TidyReads folds reads into minutes and hours, and deletes what is past keeping. [Service.Run] does it every minute.
func (s *Service) TidyReads(ctx context.Context) error {
	c := s.replica.CallAs(ctx, state.System())
	// The end of a minute, so that a minute's row is written once, however many replicas there are.
	until := c.Now.Add(-freshKept).Truncate(time.Minute).Add(-time.Millisecond)
	shards, err := healthstore.FreshShards(c.DB, time.Time{}, until)
	if err != nil {
		return fmt.Errorf("look for reads to fold: %w", err)
	}
	for _, shard := range shards { // one by one, because publishes wait for the lock
		fold := func(tx *gorm.DB) error { return healthstore.Fold(tx, shard, until) }
		if err := s.writeHistory(ctx, fold); err != nil {
			return fmt.Errorf("fold reads into minutes and hours: %w", err)
		}
	}
	if len(shards) > 0 { // the tables grow only while routers report
		if err := s.purgeReads(ctx, c.Now); err != nil {
			return fmt.Errorf("delete old reads: %w", err)
		}
	}
	return s.forgetEndedCanaries(ctx, c)
}

func (s *Service) purgeReads(ctx context.Context, now time.Time) error {
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error {
		if err := healthstore.PurgeReads(db, healthstore.Minute, now.Add(-models.HealthMinutesKept)); err != nil {
			return err
		}
		return healthstore.PurgeReads(db, healthstore.Hour, now.Add(-models.HealthHoursKept))
	})
}

// forgetCounted forgets the ids of counts that are too old to be sent again.
func (s *Service) forgetCounted(ctx context.Context) error {
	if s.reads.ids.Swap(0) == 0 {
		return nil
	}
	before := s.replica.Now().Add(-repeatsKnown)
	return s.replica.WriteAside(ctx, func(db *gorm.DB) error { return healthstore.PurgeCounted(db, before) })
}

// keepTidy does the work that can wait a minute, until ctx ends.
func (s *Service) keepTidy(ctx context.Context) {
	s.replica.Every(ctx, time.Minute, nil, "tidy routers' reads", func(ctx context.Context) error {
		return errors.Join(s.TidyReads(ctx), s.forgetCounted(ctx))
	})
}
