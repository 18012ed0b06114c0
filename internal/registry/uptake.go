package registry

import (
	"context"
	"fmt"
	"hash/fnv"
	"strconv"
	"time"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Uptake says how far a release has spread.
func (r *Registry) Uptake(ctx context.Context, actor Actor, revision int64) (models.Uptake, error) {
	now := make(chan struct{})
	close(now)
	return r.AwaitUptake(ctx, actor, revision, now)
}

// AwaitUptake is [Registry.Uptake] once each router has applied or refused the release, or enough is closed.
func (r *Registry) AwaitUptake(ctx context.Context, actor Actor, revision int64, enough <-chan struct{}) (uptake models.Uptake, err error) {
	c, err := r.read(ctx, actor)
	if err != nil {
		return uptake, err
	}
	release, err := c.loadRelease(revision)
	if err != nil {
		return uptake, err
	}
	err = r.awaitRouters(ctx, rosterInterval, enough, func(routers []models.Router) bool {
		uptake = r.uptakeOf(release, routers)
		return uptake.Settled()
	})
	if err != nil {
		return uptake, err
	}
	return uptake, c.dateLag(uptake.Missing)
}

// awaitRouters polls, because reports to other replicas raise no signal here.
func (r *Registry) awaitRouters(ctx context.Context, interval time.Duration, enough <-chan struct{}, done func([]models.Router) bool) error {
	for {
		routers, err := r.routers(ctx)
		if err != nil || done(routers) {
			return err
		}
		select {
		case <-enough:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(interval):
		}
	}
}

func (r *Registry) uptakeOf(release *store.Release, routers []models.Router) models.Uptake {
	uptake := models.Uptake{Revision: release.Revision}
	if !release.MetadataOnly {
		uptake.SQLDueAt = release.PublishedAt.Time().Add(r.config.ReloadInterval)
	}
	needed := release.Cursor().Revision
	lacks := func(router *models.Router) bool { return router.Revision < needed || router.UnknownState }
	uptake.Missing = firstRouters(routersWhere(routers, lacks), routersShown)
	for i := range routers {
		router := &routers[i]
		has, silent := !lacks(router), router.State == models.RouterSilent
		if !silent {
			uptake.Total++
		}
		switch {
		case has && !silent:
			uptake.Applied++
		case has:
		case silent:
			uptake.Silent++
		case router.RefusedRevision >= needed && router.RefusedCanary == 0: // a refusal of an older release, or of a canary, may yet be lifted
			uptake.Refused++
		}
	}
	return uptake
}

// pulseInterval is how late an open page hears of a router.
const pulseInterval = 500 * time.Millisecond

// Pulse tells whether a page about the fleet is out of date. Take it before reading what the page shows.
type Pulse struct {
	Activity int64
	// Fleet changes whenever a router's state does.
	Fleet string
}

// Pulse returns the current one.
func (r *Registry) Pulse(ctx context.Context, actor Actor) (Pulse, error) {
	return r.AwaitPulse(ctx, actor, Pulse{}, nil)
}

// AwaitPulse returns the pulse once it is no longer seen, or enough is closed.
func (r *Registry) AwaitPulse(ctx context.Context, actor Actor, seen Pulse, enough <-chan struct{}) (pulse Pulse, err error) {
	if _, err := r.read(ctx, actor); err != nil {
		return pulse, err
	}
	err = r.awaitRouters(ctx, pulseInterval, enough, func(routers []models.Router) bool {
		sum := fnv.New64a()
		for i := range routers {
			fmt.Fprintln(sum, routers[i].Name, routers[i].State, routers[i].Revision, routers[i].Canary)
		}
		pulse = Pulse{r.Activity(), strconv.FormatUint(sum.Sum64(), 36)}
		return pulse != seen
	})
	return pulse, err
}
