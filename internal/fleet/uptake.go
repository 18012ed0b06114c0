package fleet

import (
	"context"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Uptake says how far a release has spread.
func (s *Service) Uptake(ctx context.Context, actor state.Actor, revision int64) (models.Uptake, error) {
	stopAtOnce := make(chan struct{})
	close(stopAtOnce)
	return s.AwaitUptake(ctx, actor, revision, stopAtOnce)
}

// AwaitUptake is [Service.Uptake] once each router has applied or refused the release, or stop is closed.
func (s *Service) AwaitUptake(
	ctx context.Context, actor state.Actor, revision int64, stop <-chan struct{},
) (uptake models.Uptake, err error) {
	c, err := s.replica.Read(ctx, actor)
	if err != nil {
		return uptake, err
	}
	release, err := c.LoadRelease(revision)
	if err != nil {
		return uptake, err
	}
	err = s.awaitRouters(ctx, rosterInterval, stop, func(routers []models.Router) bool {
		uptake = s.uptakeOf(release, routers)
		return uptake.Settled()
	})
	if err != nil {
		return uptake, err
	}
	return uptake, FillBehindSince(c, uptake.Missing)
}

// awaitRouters returns once done says so of the fleet, or stop is closed. It polls, because reports to other
// replicas raise no signal here.
func (s *Service) awaitRouters(
	ctx context.Context, interval time.Duration, stop <-chan struct{}, done func([]models.Router) bool,
) error {
	for {
		routers, err := s.Routers(ctx)
		if err != nil {
			return err
		}
		if done(routers) {
			return nil
		}
		select {
		case <-stop:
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
	withoutSets, withSets := release.CursorFor(false).Revision, release.CursorFor(true).Revision
	uptake.SetsOnly = release.MetadataOnly && withSets == release.Revision
	needed := func(router *models.Router) int64 {
		if router.ReadsSets {
			return withSets
		}
		return withoutSets
	}
	lacks := func(router *models.Router) bool { return router.Revision < needed(router) || router.UnknownState }
	uptake.Missing = FirstRouters(RoutersWhere(routers, lacks), RoutersShown)
	for i := range routers {
		router := &routers[i]
		if router.State == models.RouterSilent {
			if lacks(router) {
				uptake.Silent++
			}
			continue
		}
		uptake.Total++
		// A refusal of an older release, or of a canary, may yet be lifted.
		refusedIt := router.RefusedRevision >= needed(router) && router.RefusedCanary == 0
		switch {
		case !lacks(router):
			uptake.Applied++
		case refusedIt:
			uptake.Refused++
		}
	}
	return uptake
}
