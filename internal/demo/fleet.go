package demo

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// undeployedClient is the one clientId whose file the demo's routers lack.
	undeployedClient = "live-traffic"
	// slowApply is long enough to watch a release spread.
	slowApply = 4 * time.Second
)

// member is one router of the fleet.
type member struct {
	name    string
	zone    string
	tier    string
	version string
	// applyTime is how long it takes over each release.
	applyTime time.Duration
}

// members lists the fleet. Only the first serves reads; the others just hold the catalog and report.
func members() []member {
	return []member{
		{name: servingRouter, zone: "east", tier: "canary", version: "2.4.0"},
		{name: "router-east-2", zone: "east", tier: "stable", version: "2.4.0"},
		{name: "router-east-3", zone: "east", tier: "stable", version: "2.4.0"},
		{name: "router-north-1", zone: "north", tier: "canary", version: "2.4.0"},
		{name: "router-north-2", zone: "north", tier: "stable", version: "2.4.0"},
		{name: "router-north-3", zone: "north", tier: "stable", version: "2.3.1", applyTime: slowApply},
	}
}

// Fleet is the demo's routers, which follow the registry as real ones do.
type Fleet struct {
	serving *Router
	// followers are in the order of [members].
	followers []*client.Follower
}

// NewFleet readies the routers of the registry at an address. The story must have been played.
func NewFleet(ctx context.Context, users *accounts.Service, address string, serving *Router) (*Fleet, error) {
	token, err := users.AddToken(ctx, state.Operator(), models.NewToken{User: fleetAccount, Label: "demo fleet"})
	if err != nil {
		return nil, fmt.Errorf("make the routers' token: %w", err)
	}
	registry, err := client.New(address, token.Secret)
	if err != nil {
		return nil, err
	}
	fleet := &Fleet{serving: serving}
	for _, member := range members() {
		follower, err := fleet.follow(ctx, registry, member)
		if err != nil {
			return nil, fmt.Errorf("ready %s: %w", member.name, err)
		}
		fleet.followers = append(fleet.followers, follower)
	}
	return fleet, nil
}

func (f *Fleet) follow(ctx context.Context, registry *client.Client, m member) (*client.Follower, error) {
	options := client.FollowOptions{
		Name:    m.name,
		Labels:  models.Labels{"zone": m.zone, "tier": m.tier},
		Version: m.version,
		Apply:   func(update client.Update) error { return m.apply(ctx, update) },
	}
	if m.name == servingRouter {
		return f.serving.router.Follow(registry, options)
	}
	return registry.Follow(options)
}

// Run follows the registry and reads features until ctx ends.
func (f *Fleet) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, follower := range f.followers {
		running.Go(func() { follower.Run(ctx) })
	}
	f.serving.serveTraffic(ctx, f.followers[0])
	running.Wait()
}

// apply takes the member's time over an update, and refuses one that needs the client file that it lacks.
func (m member) apply(ctx context.Context, update client.Update) error {
	if update.Previous != nil {
		select {
		case <-time.After(m.applyTime):
		case <-ctx.Done():
		}
	}
	for _, edit := range update.Edits {
		source := edit.After
		if source == nil || source.Kind != models.Datasource {
			continue
		}
		if source.Config().Get(models.KeyClientID).Text() == undeployedClient {
			return fmt.Errorf("data source %d needs %s.json, which is not deployed here", source.ID, undeployedClient)
		}
	}
	return nil
}
