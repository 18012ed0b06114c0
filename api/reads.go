package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
)

func (s *server) readRoutes() {
	const tag = "Live reads and usage"
	// Repeatable, so that no value is ever stored under an Idempotency-Key.
	send(s, route{
		Pattern: "POST /live-reads", ID: "live-read", Tag: tag, Repeatable: true, Summary: "Read the values of sample keys",
		Needs: auth.Propose,
		Description: "Of an item, or before and after a change or some ops. For the team's owners and reviewers, and audited. " +
			"On a change, the outcomes are attached to its version as evidence.",
	}, func(ctx context.Context, actor registry.Actor, _ *none, request models.LiveRead) (*models.LiveResult, error) {
		return s.reg.LiveRead(ctx, actor, request)
	})
	get(s, route{Pattern: "GET /changes/{id}/evidence", ID: "get-evidence", Tag: tag, Summary: "Show what live reads found for a change's version"},
		func(ctx context.Context, actor registry.Actor, p *ByID) (models.ChangeEvidence, error) {
			return s.reg.Evidence(ctx, actor, p.ID)
		})
	get(s, route{Pattern: "GET /features/{id}/usage", ID: "get-usage", Tag: tag, Summary: "Show how routers have read a feature"},
		func(ctx context.Context, actor registry.Actor, p *ByID) (models.Usage, error) {
			return s.reg.Usage(ctx, actor, p.ID)
		})
}
