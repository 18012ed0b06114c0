package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
)

const (
	servingRouter = "router-east-1"
	// idleFeature is the one that nobody reads, and idleRegistration is its registration.
	idleFeature      = 100005
	idleRegistration = 500005
	trafficInterval  = 100 * time.Millisecond
)

// Router is a real router on made-up stores, with an app that reads through it.
type Router struct {
	*caller.Caller
	router *router.Router
	// visits counts those of the crowd.
	visits int
	// warm is closed once all of the crowd has come.
	warm chan struct{}
}

// NewRouter deploys the story's client files in a new folder.
func NewRouter(dir string) (*Router, error) {
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, fmt.Errorf("deploy the demo's client files: %w", err)
	}
	clientFiles := []string{
		"user-profile.json", "item-stats.json", "risk.json", newProfileFile, "wtable_trips.properties",
		"wlist_history.properties", "wlist_cross-city.properties", "persona.properties",
	}
	for _, file := range clientFiles {
		if err := os.WriteFile(filepath.Join(dir, file), nil, 0o600); err != nil {
			return nil, fmt.Errorf("deploy the demo's client files: %w", err)
		}
	}
	r := router.New(router.Options{Clients: os.DirFS(dir), Stores: memoryStores()})
	return &Router{Caller: caller.New(r, caller.Options{}), router: r, warm: make(chan struct{})}, nil
}

// Close stops the router.
func (r *Router) Close() { r.router.Close() }

// serveTraffic reads the features that a follower holds, until ctx ends.
func (r *Router) serveTraffic(ctx context.Context, follower *client.Follower) {
	select {
	case <-follower.Ready():
		r.serveCrowd(ctx, crowdSize)
		close(r.warm)
	case <-ctx.Done():
	}
	ticks := time.Tick(trafficInterval)
	for {
		select {
		case <-ticks:
			r.readEverything(ctx, follower.Current())
			r.serveCrowd(ctx, visitsPerTick)
		case <-ctx.Done():
			return
		}
	}
}

func (r *Router) readEverything(ctx context.Context, published *client.Catalog) {
	var ids []int64
	for registration := range published.All(models.Registration) {
		if registration.ID != idleRegistration && len(ids) < router.MaxGroups {
			ids = append(ids, registration.ID)
		}
	}
	keys := []string{"42", "43"}
	request := caller.Request{UID: "42", DID: "42", NIDs: keys, EntityType: "1", Buckets: keys[:1]}
	_, _ = r.Get(ctx, ids, request) // the read only has to be counted, as a success or a failure
	r.readSets(ctx, published, request)
}
