package demo

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
)

const (
	routerName = "router-east-1"
	// idleFeature is the one that nobody reads, and idleRegistration is its registration.
	idleFeature, idleRegistration = 100005, 500005
	trafficInterval               = 100 * time.Millisecond
)

// Router is a real router on made-up stores, with an app that reads through it.
type Router struct {
	*caller.Caller
	router *router.Router
}

// NewRouter deploys the story's client files in a new folder.
func NewRouter(dir string) (*Router, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	for _, file := range []string{
		"user-profile.json", "item-stats.json", "risk.json", "wtable_trips.properties",
		"wlist_history.properties", "wlist_cross-city.properties", "persona.properties",
	} {
		if err := os.WriteFile(filepath.Join(dir, file), nil, 0o600); err != nil {
			return nil, err
		}
	}
	r := router.New(router.Options{Clients: os.DirFS(dir), Stores: memoryStores()})
	return &Router{caller.New(r, caller.Options{}), r}, nil
}

// Close stops the router.
func (r *Router) Close() { r.router.Close() }

// serveTraffic reads the features that a follower holds, until ctx ends.
func (r *Router) serveTraffic(ctx context.Context, follower *client.Follower) {
	for ticks := time.Tick(trafficInterval); ; {
		select {
		case <-ticks:
			r.readEverything(ctx, follower.Current())
		case <-ctx.Done():
			return
		}
	}
}

func (r *Router) readEverything(ctx context.Context, published *client.Catalog) {
	if published == nil {
		return
	}
	var ids []int64
	for registration := range published.All(models.Registration) {
		if registration.ID != idleRegistration && len(ids) < router.MaxGroups {
			ids = append(ids, registration.ID)
		}
	}
	keys := []string{"42", "43"}
	_, _ = r.Get(ctx, ids, caller.Request{UID: "42", DID: "42", NIDs: keys, EntityType: "1", Buckets: keys[:1]}) // only its usage matters
}

// inventUsage reports a month of reads, each day for the features that there were then.
func (s *Story) inventUsage(ctx context.Context, all *services.Set) error {
	defer s.ago.Store(0)
	dice := rand.New(rand.NewPCG(1, 1))
	published, err := all.Browse.Catalog(ctx, state.Operator(), state.Latest)
	if err != nil {
		return err
	}
	releases, err := all.Browse.Releases(ctx, state.Operator(), false, state.Window{})
	for ago := (models.UsageDays + 1) * day; ago > 0 && err == nil; ago -= day {
		s.ago.Store(int64(ago))
		var revision int64
		for _, release := range releases.Items {
			if release.At.Before(s.Now()) {
				revision = max(revision, release.Revision)
			}
		}
		var report models.RouterReport
		report.Name = routerName
		for feature := range published.All(models.Feature) {
			reads := (1 + feature.ID%4) * (40_000 + dice.Int64N(25_000))
			if feature.ID != idleFeature && feature.Item.Revision <= revision {
				report.Usage = append(report.Usage, models.FeatureCounts{FeatureID: feature.ID, Counts: models.Counts{
					Reads: reads, Misses: reads / (15 + dice.Int64N(20)), Errors: max(0, dice.Int64N(400)-340), Calls: reads, Micros: reads * 900,
				}})
			}
		}
		err = all.Registry.ReportRouter(ctx, state.As(routers), report)
	}
	return err
}
