package api

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/registry"
	service "github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type (
	facetParams struct {
		Kind models.Kind `query:"kind" required:"true" enum:"datasource,feature,registration,featureset"`
		AsOf
	}
	problemParams struct {
		Kind     models.Kind     `query:"kind" enum:"datasource,feature,registration,featureset"`
		Severity models.Severity `query:"severity" enum:"error,warning"`
		Team     string          `query:"team"`
		Paging
	}
	activityParams struct {
		After int64 `query:"after" doc:"The activity of the last answer."`
		Wait  int   `query:"wait" minimum:"0" maximum:"60" doc:"The seconds to wait for activity to differ from after."`
	}
	activity struct {
		Activity int64 `json:"activity"`
	}
	mapFuncEntry struct {
		Name        string `json:"name"`
		Description string `json:"description,omitempty"`
		Retired     bool   `json:"retired,omitempty"`
	}
)

func (s *server) catalogRoutes() {
	for _, kind := range models.AllKinds() {
		s.itemRoutes(kind)
	}
	const tag = "Catalog"
	get(s, route{
		Pattern: "GET /registry",
		ID:      "get-registry",
		Tag:     tag,
		Summary: "Show the latest revision, and the site's tables and columns",
	}, s.info)
	get(s, route{
		Pattern: "GET /facets",
		ID:      "get-facets",
		Tag:     tag,
		Summary: "Count items by team, owner, tag and map_func",
	}, s.facets)
	get(s, route{
		Pattern:     "GET /problems",
		ID:          "list-problems",
		Tag:         tag,
		Summary:     "List what is wrong with the published catalog",
		Description: "Without a limit it lists them all.",
	}, s.problems)
	get(s, route{
		Pattern: "GET /activity",
		ID:      "get-activity",
		Tag:     tag,
		Summary: "Wait for the next write",
		Description: "The number changes with every write on any replica. Get it, read what interests you, " +
			"then wait for it to change.",
	}, s.activity)
	get(s, route{
		Pattern: "GET /map-funcs",
		ID:      "list-map-funcs",
		Tag:     tag,
		Summary: "List the map_func names that are in use or in the catalogue",
	}, func(ctx context.Context, actor state.Actor, _ *none) (models.Page[models.MapFunc], error) {
		all, err := s.Registry.MapFuncs(ctx, actor)
		return whole(eachSeen(all, seenMapFunc), err)
	})
	send(s, route{
		Pattern: "POST /map-funcs",
		ID:      "save-map-func",
		Guarded: true,
		Tag:     tag,
		Summary: "Add a map_func name to the catalogue, describe it or retire it",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, _ *none, entry mapFuncEntry) (none, error) {
		mapFunc := models.MapFunc{Name: entry.Name, Description: entry.Description, Retired: entry.Retired}
		return none{}, s.Registry.SaveMapFunc(ctx, actor, mapFunc)
	})
}

func (s *server) info(ctx context.Context, actor state.Actor, _ *none) (models.Info, error) {
	published, err := s.Browse.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return models.Info{}, err
	}
	return models.Info{
		Identity: s.Replica.Identity(), Revision: published.Revision, Assumptions: s.Replica.Assumptions(),
		Tables: *s.Replica.Schema(), HeldSince: s.Replica.HeldSince(),
	}, nil
}

func (s *server) facets(ctx context.Context, actor state.Actor, p *facetParams) (models.Facets, error) {
	published, err := s.Browse.Catalog(ctx, actor, p.Revision)
	if err != nil {
		return models.Facets{}, err
	}
	return models.Facets(*published.Facets(p.Kind)), nil
}

func (s *server) problems(
	ctx context.Context, actor state.Actor, p *problemParams,
) (models.Page[models.Problem], error) {
	offset, err := p.offset()
	if err != nil {
		return models.Page[models.Problem]{}, err
	}
	filter := registry.ProblemFilter{Kind: p.Kind, Severity: p.Severity, Team: p.Team}
	limit := cmp.Or(p.Limit, math.MaxInt)
	return s.Registry.Problems(ctx, actor, filter, offset, limit)
}

func (s *server) activity(ctx context.Context, actor state.Actor, p *activityParams) (activity, error) {
	ctx, stop := service.UntilShutdown(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, time.Duration(p.Wait)*time.Second)
	defer cancel()
	_, err := s.Replica.AwaitActivity(ctx, actor, p.After)
	return activity{Activity: s.Replica.Activity()}, err
}
