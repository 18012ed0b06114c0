package web

import (
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/home"
)

// homeRows is how many lines each card of Home shows.
const homeRows = 8

func (s *server) homeRoutes() { s.get(paths.Home, s.home) }

func (s *server) home(r *request) error {
	if !r.frame.CanRead {
		return r.redirect(paths.Account)
	}
	var summary home.Summary
	for _, fill := range []func(*request, *home.Summary) error{s.homeCatalog, s.homeChanges, s.homeReleases} {
		if err := fill(r, &summary); err != nil {
			return err
		}
	}
	outages, err := s.Health.Outages(r.ctx, r.actor, nil)
	if err != nil {
		return err
	}
	summary.Outages = outages
	return r.render(home.Page(&summary))
}

func (s *server) homeCatalog(r *request, summary *home.Summary) error {
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return err
	}
	for i, kind := range models.AllKinds() {
		summary.Counts[i] = published.Len(kind)
	}
	if published.Facets(models.Feature).Teams[models.DefaultTeam] > 0 {
		summary.Unnamed = published.CountUnnamed(models.Feature)
	}
	summary.Problems, summary.ProblemCount, err = s.problemRows(r, registry.ProblemFilter{}, 0, homeRows/2)
	if err != nil {
		return err
	}
	summary.Drift, _, err = s.Registry.LastDrift(r.actor)
	return err
}

func (s *server) homeChanges(r *request, summary *home.Summary) error {
	awaiting, err := s.Registry.AwaitingReview(r.ctx, r.actor, state.Window{Limit: homeRows})
	if err != nil {
		return err
	}
	summary.ToReview = awaiting
	summary.Stopped, err = s.stoppedByReplays(r)
	if err != nil {
		return err
	}
	mine := state.ChangeFilter{Author: r.actor.Name, Statuses: models.OpenStatuses()}
	summary.Mine, err = s.Registry.Changes(r.ctx, r.actor, mine, state.Window{Limit: homeRows})
	return err
}

func (s *server) homeReleases(r *request, summary *home.Summary) error {
	recent, err := s.Browse.Releases(r.ctx, r.actor, false, state.Window{Limit: homeRows})
	if err != nil {
		return err
	}
	flagged, err := s.Browse.Releases(r.ctx, r.actor, true, state.Window{Limit: homeRows})
	if err != nil {
		return err
	}
	summary.Releases = recent.Items
	summary.Flagged = flagged.Items
	return nil
}
