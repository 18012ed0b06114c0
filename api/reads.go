package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

func (s *server) readRoutes() {
	const tag = "Live reads and usage"
	// Repeatable, so that no value is ever stored under an Idempotency-Key.
	send(s, route{
		Pattern: "POST /live-reads",
		ID:      "live-read",
		Tag:     tag,
		Summary: "Read the values of sample keys",
		Description: "Of an item, or before and after a change or some ops. " +
			"For the team's owners and reviewers, and audited. " +
			"On a change, the outcomes are attached to its version as evidence.",
		Repeatable: true,
		Needs:      auth.Propose,
	}, func(ctx context.Context, actor state.Actor, _ *none, request models.LiveRead) (*models.LiveResult, error) {
		return s.Registry.LiveRead(ctx, actor, request)
	})
	get(s, route{
		Pattern: "GET /changes/{id}/evidence",
		ID:      "get-evidence",
		Tag:     tag,
		Summary: "Show what live reads found for a change's version",
	}, func(ctx context.Context, actor state.Actor, p *ByID) (models.ChangeEvidence, error) {
		return s.Registry.Evidence(ctx, actor, p.ID)
	})
	get(s, route{
		Pattern: "GET /features/{id}/usage",
		ID:      "get-usage",
		Tag:     tag,
		Summary: "Show how routers have read a feature",
	}, onItem(s, models.Feature, func(
		ctx context.Context, actor state.Actor, ref models.Ref, _ *ByItem,
	) (models.Usage, error) {
		return s.Health.Usage(ctx, actor, ref.ID)
	}))
}
