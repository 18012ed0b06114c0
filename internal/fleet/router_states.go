package fleet

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/fleet/fleetstore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Routers returns the whole fleet, the most worrying first, without BehindSince. Callers must not modify it.
func (s *Service) Routers(ctx context.Context) ([]models.Router, error) {
	return s.roster.routers.Get(ctx, func() ([]models.Router, error) { return s.describeFleet(ctx) })
}

func (s *Service) describeFleet(ctx context.Context) ([]models.Router, error) {
	if err := s.loadRoster(ctx); err != nil {
		return nil, err
	}
	routers := []models.Router{}
	s.roster.each(func(c *contact, files []string) {
		if c.Stopped {
			return
		}
		router := models.Router{RouterStatus: c.RouterStatus, LastContact: c.seenAt.Time()}
		router.ClientFiles = files
		routers = append(routers, router)
	})
	// The sync comes after the reports are read, so that none of them names a release that this replica has yet to see.
	if err := s.replica.Sync(ctx); err != nil {
		return nil, err
	}
	states, err := s.statesNamedBy(ctx, routers)
	if err != nil {
		return nil, err
	}
	now := s.replica.Now()
	for i := range routers {
		states.describe(&routers[i], now)
	}
	order := models.RouterStates()
	slices.SortFunc(routers, func(a, b models.Router) int {
		byState := cmp.Compare(slices.Index(order, a.State), slices.Index(order, b.State))
		return cmp.Or(byState, strings.Compare(a.Name, b.Name))
	})
	return routers, nil
}

// feedStates tells the cursors that the feed gave from those that are made up, or from before a restore.
type feedStates struct {
	*state.View
	// earlier has the releases, other than the latest, that routers name. It has only their cursors.
	earlier map[int64]store.Release
}

// statesNamedBy looks up the revisions in routers' cursors. That needs no query while all are at the latest.
func (s *Service) statesNamedBy(ctx context.Context, routers []models.Router) (feedStates, error) {
	v := s.replica.View()
	earlier := map[int64]bool{}
	add := func(text string) {
		if cursor, ok := models.ParseCursor(text); ok && cursor.Revision < v.CursorFor(cursor.Sets).Revision {
			earlier[cursor.Revision] = true
		}
	}
	for i := range routers {
		add(routers[i].Cursor)
		if refusal := routers[i].Refused; refusal != nil {
			add(refusal.Cursor)
		}
	}
	revisions := slices.Collect(maps.Keys(earlier))
	releases, err := fleetstore.ReleaseCursors(s.replica.DB().WithContext(ctx), revisions)
	if err != nil {
		return feedStates{}, fmt.Errorf("look up the revisions that routers serve: %w", err)
	}
	releases[0] = store.Release{}
	return feedStates{View: v, earlier: releases}, nil
}

// publishedAt returns the cursor that the feed gave at another cursor's revision, in the same view.
func (s feedStates) publishedAt(cursor models.Cursor) (published models.Cursor, found bool) {
	if latest := s.CursorFor(cursor.Sets); latest.Revision == cursor.Revision {
		return latest, true
	}
	release, found := s.earlier[cursor.Revision]
	return release.CursorFor(cursor.Sets), found
}

// has reports whether a cursor names a published state, or one with a running canary on top.
func (s feedStates) has(cursor models.Cursor) bool {
	published, found := s.publishedAt(cursor)
	if !found {
		return false
	}
	if cursor.Canary == 0 {
		return cursor == published
	}
	canary := s.CanaryOf(cursor.Canary)
	return canary != nil && cursor == s.CursorWith(canary, published)
}

// revisionOf returns 0 for a cursor of another history. A canary that has ended can no longer be
// checked, so its cursor is taken at its word for how far the router is behind.
func (s feedStates) revisionOf(cursor models.Cursor) int64 {
	if s.has(cursor) || cursor.Canary != 0 && cursor.Revision <= s.CursorFor(cursor.Sets).Revision {
		return cursor.Revision
	}
	return 0
}

// describe works out how a router is doing. It takes the cursors out, because their digests cover secrets.
func (s feedStates) describe(router *models.Router, now time.Time) {
	serving, _ := models.ParseCursor(router.Cursor)
	router.Cursor = ""
	router.Revision = s.revisionOf(serving)
	router.Canary = serving.Canary
	router.UnknownState = !s.has(serving)
	router.Lag = s.CursorFor(router.ReadsSets).Revision - router.Revision
	if router.Refused != nil {
		refused, _ := models.ParseCursor(router.Refused.Cursor)
		router.Refused = &models.RouterRefusal{Reason: router.Refused.Reason}
		router.RefusedRevision = s.revisionOf(refused)
		router.RefusedCanary = refused.Canary
	}
	switch {
	case now.Sub(router.LastContact) > models.RouterSilence:
		router.State = models.RouterSilent
	case router.Refused != nil:
		router.State = models.RouterRefused
	case router.Lag > 0, router.UnknownState:
		router.State = models.RouterBehind
	case router.Canary != 0:
		router.State = models.RouterCanary
	default:
		router.State = models.RouterCurrent
	}
}
