package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// liveRead is a [models.LiveRead] whose item may go by its name.
type liveRead struct {
	models.LiveRead
	Item *models.NamedRef `json:"item,omitempty"`
}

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
	}, s.liveRead)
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

func (s *server) liveRead(ctx context.Context, actor state.Actor, _ *none, body liveRead) (*models.LiveResult, error) {
	request := body.LiveRead
	if body.Item == nil {
		return s.Registry.LiveRead(ctx, actor, request)
	}
	edits, err := s.editsToRead(ctx, actor, body)
	if err != nil {
		return nil, err
	}
	items, err := s.resolveAll(ctx, actor, []models.NamedRef{*body.Item}, edits)
	if err != nil {
		return nil, err
	}
	request.Item = &items[0]
	return s.Registry.LiveRead(ctx, actor, request)
}

// editsToRead returns the edits among which a live read's item may have its name.
func (s *server) editsToRead(ctx context.Context, actor state.Actor, body liveRead) ([]models.Edit, error) {
	switch {
	case !isNamed(*body.Item):
		return nil, nil
	case body.Change != 0:
		return s.editsOf(ctx, actor, body.Change)
	case len(body.Ops) > 0:
		plan, err := s.Registry.Plan(ctx, actor, body.Ops)
		return plan.Edits, err
	}
	return nil, nil
}
