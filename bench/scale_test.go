package bench

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

var releases = flag.Int("releases", 10_000, "the length of the history behind the largest catalog")

func (f *featreg) publishOne() time.Duration {
	return median(101, func() time.Duration {
		publish := f.approved(editField(fmt.Sprint("edited-", rand.Uint64())))
		return timed(publish)
	})
}

// BenchmarkScale asks whether a large catalog and a long history cost more.
func BenchmarkScale(b *testing.B) {
	const features = 100_000
	var large []*featreg
	var writing errgroup.Group
	for _, db := range databases() {
		f := startFeatreg(b, db, site.Many(features))
		f.Stop()
		large = append(large, f)
		writing.Go(func() error { return writeHistory(b.Context(), f.db, features) })
	}
	assert.NoError(b, writing.Wait())

	row := table("Database", "Features", "Releases", "Publish one item", "Start-up", "Peak memory")
	for i, db := range databases() {
		show := func(f *featreg, features, history int) {
			publish := f.publishOne()
			startUp := median(3, func() time.Duration {
				f.Stop()
				return timed(f.start)
			})
			// Peak memory includes what a first use of each of these builds.
			inUse := []endpoint{
				f.page("/"),
				f.page("/search?q=click"),
				f.rest(models.RoleRouter, "/feed/snapshot"),
				f.rest(models.RoleViewer, "/drift"),
			}
			for _, e := range inUse {
				getter(b, e)()
			}
			memory := mebibytes(peakMemory(b, f.Process))
			row(db.name, fmt.Sprint(features), fmt.Sprint(history), millis(publish), millis(startUp), memory)
		}
		small := startFeatreg(b, db, site.Many(100))
		show(small, 100, 1)
		small.Stop()
		large[i].start()
		show(large[i], features, *releases)
		large[i].Stop()
	}
}

// writeHistory calls the use cases directly, because REST would take twice as long.
func writeHistory(ctx context.Context, db *testkit.Database, features int) error {
	useCases, err := services.Open(ctx, services.Config{DatabaseURL: db.URL})
	if err != nil {
		return err
	}
	defer useCases.Close()
	if err := useCases.Load(ctx); err != nil {
		return fmt.Errorf("load the registry: %w", err)
	}
	owner := state.As(string(models.RoleOwner))
	reviewer := state.As(string(models.RoleReviewer))
	for i := range *releases {
		id := int64(site.FirstRegistration + i%features)
		op := site.Put(models.Registration, id, fmt.Sprintf(`{"key_suffix":"_v%d"}`, i))
		change, err := useCases.Registry.Propose(ctx, owner, models.Proposal{Title: "A change", Ops: []models.Op{op}})
		if err != nil {
			return fmt.Errorf("propose edit %d: %w", i, err)
		}
		_, err = useCases.Registry.Approve(ctx, reviewer, change.ID, models.Review{Version: change.Version})
		if err != nil {
			return fmt.Errorf("approve change %d: %w", change.ID, err)
		}
		_, err = useCases.Registry.Publish(ctx, owner, change.ID, models.Publication{})
		if err != nil {
			return fmt.Errorf("publish change %d: %w", change.ID, err)
		}
	}
	return nil
}
