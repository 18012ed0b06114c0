package web

import (
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

// homeRows is how many lines each card of Home shows.
const homeRows = 8

func (s *server) homeRoutes() { s.get(views.HomeURL, s.home) }

func (s *server) home(r *request) error {
	var home views.Home
	for _, fill := range []func(*request, *views.Home) error{s.homeCatalog, s.homeChanges, s.homeReleases} {
		if err := fill(r, &home); err != nil {
			return err
		}
	}
	return r.render(views.HomePage(&home))
}

func (s *server) homeCatalog(r *request, home *views.Home) error {
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return err
	}
	for i, kind := range models.Kinds() {
		home.Counts[i] = published.Len(kind)
	}
	if home.Problems, home.ProblemCount, err = s.problemRows(r, registry.ProblemFilter{}, 0, homeRows/2); err != nil {
		return err
	}
	home.Drift, _, err = s.Registry.LastDrift(r.actor)
	return err
}

func (s *server) homeChanges(r *request, home *views.Home) error {
	awaiting, err := s.Registry.AwaitingReview(r.ctx, r.actor, state.Window{Limit: homeRows})
	if err != nil {
		return err
	}
	home.ToReview = awaiting
	mine := state.ChangeFilter{Author: r.actor.Name, Statuses: models.OpenStatuses()}
	home.Mine, err = s.Registry.Changes(r.ctx, r.actor, mine, state.Window{Limit: homeRows})
	return err
}

func (s *server) homeReleases(r *request, home *views.Home) error {
	recent, err := s.Browse.Releases(r.ctx, r.actor, false, state.Window{Limit: homeRows})
	if err != nil {
		return err
	}
	flagged, err := s.Browse.Releases(r.ctx, r.actor, true, state.Window{Limit: homeRows})
	home.Releases, home.Flagged = recent.Items, flagged.Items
	return err
}
