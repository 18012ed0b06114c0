package fleet

import (
	"context"
	"fmt"
	"hash/fnv"
	"strconv"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Uptake says how far a release has spread.
func (s *Service) Uptake(ctx context.Context, actor state.Actor, revision int64) (models.Uptake, error) {
	now := make(chan struct{})
	close(now)
	return s.AwaitUptake(ctx, actor, revision, now)
}

// AwaitUptake is [Service.Uptake] once each router has applied or refused the release, or enough is closed.
func (s *Service) AwaitUptake(ctx context.Context, actor state.Actor, revision int64, enough <-chan struct{}) (uptake models.Uptake, err error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return uptake, err
	}
	release, err := c.LoadRelease(revision)
	if err != nil {
		return uptake, err
	}
	err = s.awaitRouters(ctx, rosterInterval, enough, func(routers []models.Router) bool {
		uptake = s.uptakeOf(release, routers)
		return uptake.Settled()
	})
	if err != nil {
		return uptake, err
	}
	return uptake, DateLag(c, uptake.Missing)
}

// awaitRouters polls, because reports to other replicas raise no signal here.
func (s *Service) awaitRouters(ctx context.Context, interval time.Duration, enough <-chan struct{}, done func([]models.Router) bool) error {
	for {
		routers, err := s.Routers(ctx)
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

func (s *Service) uptakeOf(release *store.Release, routers []models.Router) models.Uptake {
	uptake := models.Uptake{Revision: release.Revision}
	if !release.MetadataOnly {
		uptake.SQLDueAt = release.PublishedAt.Time().Add(s.config.ReloadInterval)
	}
	needed := release.Cursor().Revision
	lacks := func(router *models.Router) bool { return router.Revision < needed || router.UnknownState }
	uptake.Missing = FirstRouters(RoutersWhere(routers, lacks), RoutersShown)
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

// PageInterval is how late an open page hears of a router.
const PageInterval = 500 * time.Millisecond

// Version tells whether a page about the fleet is out of date. Take it before reading what the page shows.
type Version struct {
	Activity int64
	// Fleet changes whenever a router's state does.
	Fleet string
}

// Version returns the current one.
func (s *Service) Version(ctx context.Context, actor state.Actor) (Version, error) {
	return s.AwaitVersion(ctx, actor, Version{}, nil)
}

// AwaitVersion returns the pulse once it is no longer seen, or enough is closed.
func (s *Service) AwaitVersion(ctx context.Context, actor state.Actor, seen Version, enough <-chan struct{}) (pulse Version, err error) {
	if _, err := s.replica.Read(ctx, actor); err != nil {
		return pulse, err
	}
	err = s.awaitRouters(ctx, PageInterval, enough, func(routers []models.Router) bool {
		sum := fnv.New64a()
		for i := range routers {
			fmt.Fprintln(sum, routers[i].Name, routers[i].State, routers[i].Revision, routers[i].Canary)
		}
		pulse = Version{s.replica.Activity(), strconv.FormatUint(sum.Sum64(), 36)}
		return pulse != seen
	})
	return pulse, err
}
