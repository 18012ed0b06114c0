package api

import (
	"context"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type unwellParams struct {
	Paging
	Team string `query:"team" doc:"Keeps the team's own items, and those that its feature sets read."`
}

type seriesParams struct {
	ByItem
	By string `query:"by" enum:"minute,hour" default:"minute" doc:"By the minute for 6 hours, or by the hour for 30 days."`
}

func (s *server) healthRoutes() {
	const tag = "Health"
	get(s, route{
		Pattern: "GET /health",
		ID:      "list-unwell",
		Tag:     tag,
		Summary: "List the features and registrations that are unwell now, the latest first",
	}, func(ctx context.Context, actor state.Actor, p *unwellParams) (models.Page[models.Unwell], error) {
		return s.Health.Unwell(ctx, actor, p.Team, p.window())
	})
	for _, kind := range models.AllKinds() {
		get(s, route{
			Pattern: "GET /" + kind.Spec().Plural + "/{id}/health",
			ID:      "get-" + string(kind) + "-health",
			Tag:     tag,
			Summary: "Show a " + kind.Noun().String() + "'s reads over time, with what touched it",
		}, onItem(s, kind, func(
			ctx context.Context, actor state.Actor, ref models.Ref, p *seriesParams,
		) (*models.ItemHealth, error) {
			return s.Health.ItemHealth(ctx, actor, ref, models.HealthStep(p.By))
		}))
	}
}
