package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// routers is the service account that the fleet shares.
	routers = "routers"
	// undeployed is the one clientId whose file the demo's routers lack.
	undeployed = "live-traffic"
	// slowApply is long enough to watch a release spread.
	slowApply = 4 * time.Second
)

// Fleet readies six followers of the registry at an address, and returns the worker that runs them.
// They hold the catalog and report as routers do, but only the first, which is serving, reads features.
func (s *Story) Fleet(ctx context.Context, all *services.Set, address string, serving *Router) (run func(context.Context), err error) {
	c, err := routerClient(ctx, all, address)
	if err == nil {
		err = s.inventUsage(ctx, all)
	}
	if err != nil {
		return nil, err
	}
	var followers []*client.Follower
	for _, router := range []struct {
		name, zone, tier, version string
		takes                     time.Duration
	}{
		{routerName, "east", "canary", "2.4.0", 0},
		{"router-east-2", "east", "stable", "2.4.0", 0},
		{"router-east-3", "east", "stable", "2.4.0", 0},
		{"router-north-1", "north", "canary", "2.4.0", 0},
		{"router-north-2", "north", "stable", "2.4.0", 0},
		{"router-north-3", "north", "stable", "2.3.1", slowApply},
	} {
		follow := (*client.Client).Follow
		if router.name == routerName {
			follow = serving.router.Follow
		}
		follower, err := follow(c, client.FollowOptions{
			Name: router.name, Labels: models.Labels{"zone": router.zone, "tier": router.tier}, Version: router.version,
			Apply: func(update client.Update) error { return apply(ctx, update, router.takes) },
		})
		if err != nil {
			return nil, err
		}
		followers = append(followers, follower)
	}
	return func(ctx context.Context) {
		var running sync.WaitGroup
		for _, follower := range followers {
			running.Go(func() { follower.Run(ctx) })
		}
		serving.serveTraffic(ctx, followers[0])
		running.Wait()
	}, approveDoomedChange(ctx, all)
}

func routerClient(ctx context.Context, all *services.Set, address string) (*client.Client, error) {
	account := models.NewUser{Name: routers, DisplayName: "Feature routers", Service: true, Roles: []models.Grant{"router"}}
	if _, err := all.Accounts.AddUser(ctx, state.Operator(), account); err != nil {
		return nil, err
	}
	token, err := all.Accounts.AddToken(ctx, state.Operator(), models.NewToken{User: routers, Label: "demo fleet"})
	if err != nil {
		return nil, err
	}
	return client.New(address, token.Secret)
}

func apply(ctx context.Context, update client.Update, takes time.Duration) error {
	if update.Previous != nil {
		select {
		case <-time.After(takes):
		case <-ctx.Done():
		}
	}
	for _, edit := range update.Edits {
		if source := edit.After; source != nil && source.Kind == models.Datasource && source.Config().Get(models.KeyClientID).Text() == undeployed {
			return fmt.Errorf("data source %d needs %s.json, which is not deployed here", source.ID, undeployed)
		}
	}
	return nil
}

// approveDoomedChange leaves a change for a visitor to see a canary catch.
func approveDoomedChange(ctx context.Context, all *services.Set) error {
	proposal := models.Proposal{
		Title:       "Read congestion from the live traffic cluster",
		Description: "Nobody has deployed this cluster's client file. Start a canary on tier=canary, and see its routers refuse it before it reaches the tables.",
	}
	ops, err := changes.ReadFile("changes/traffic.json")
	if err == nil {
		err = json.Unmarshal(ops, &proposal.Ops)
	}
	if err != nil {
		return err
	}
	change, err := all.Registry.Propose(ctx, state.As(Owner), proposal)
	if err == nil {
		_, err = all.Registry.Approve(ctx, state.As(Reviewer), change.ID, models.Review{Version: change.Version})
	}
	return err
}
