package api

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// rolloutsTag keeps the name that generated clients know.
const rolloutsTag = "Delivery"

type abortRequest struct {
	Comment string `json:"comment,omitempty"`
}

func (s *server) rolloutRoutes() {
	const tag = rolloutsTag
	get(s, route{
		Pattern: "GET /rollouts",
		ID:      "list-rollouts",
		Tag:     tag,
		Summary: "List canaries and scheduled changes",
	}, func(ctx context.Context, actor state.Actor, _ *none) (models.Page[models.Rollout], error) {
		return whole(s.Registry.Rollouts(ctx, actor))
	})
	get(s, route{
		Pattern: "GET /changes/{id}/rollout",
		ID:      "get-rollout",
		Tag:     tag,
		Summary: "Show a change's canary or schedule, and its stages",
	}, func(ctx context.Context, actor state.Actor, p *ByID) (*models.RolloutDetail, error) {
		return s.Registry.Rollout(ctx, actor, p.ID)
	})
	send(s, route{
		Pattern: "POST /changes/{id}/canary",
		ID:      "start-canary",
		Guarded: true,
		Tag:     tag,
		Summary: "Send an approved change to some routers first",
		Description: "The tables stay as they are. On a running canary it sets another audience, " +
			"and starts the healthy time again.",
		Needs: auth.Propose,
	}, func(ctx context.Context, actor state.Actor, p *ByID, request models.NewCanary) (*models.RolloutDetail, error) {
		return s.Registry.StartCanary(ctx, actor, p.ID, request)
	})
	get(s, route{
		Pattern: "POST /changes/{id}/canary/promote",
		ID:      "promote-canary",
		Guarded: true,
		Tag:     tag,
		Summary: "Publish a change whose canary is running",
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, p *ByID) (models.Release, error) {
		return s.Registry.PromoteCanary(ctx, actor, p.ID)
	})
	send(s, route{
		Pattern: "POST /changes/{id}/canary/abort",
		ID:      "abort-canary",
		Guarded: true,
		Tag:     tag,
		Summary: "Take a canary back from its routers",
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, p *ByID, request abortRequest) (*models.RolloutDetail, error) {
		return s.Registry.AbortCanary(ctx, actor, p.ID, request.Comment)
	})
	send(s, route{
		Pattern: "POST /changes/{id}/schedule",
		ID:      "schedule-change",
		Guarded: true,
		Tag:     tag,
		Summary: "Publish an approved change at a time",
		Needs:   auth.Propose,
	}, func(
		ctx context.Context, actor state.Actor, p *ByID, request models.NewSchedule,
	) (*models.RolloutDetail, error) {
		return s.Registry.Schedule(ctx, actor, p.ID, request)
	})
	get(s, route{
		Pattern: "DELETE /changes/{id}/schedule",
		ID:      "unschedule-change",
		Guarded: true,
		Tag:     tag,
		Summary: "Cancel a change's schedule, or dismiss a rollout that has ended",
		Needs:   auth.Propose,
	}, func(ctx context.Context, actor state.Actor, p *ByID) (*models.RolloutDetail, error) {
		return s.Registry.Unschedule(ctx, actor, p.ID)
	})
}

func (s *server) freezeRoutes() {
	const tag = rolloutsTag
	get(s, route{
		Pattern: "GET /freezes",
		ID:      "list-freezes",
		Tag:     tag,
		Summary: "List the freeze windows that hold now or will later",
	}, func(ctx context.Context, actor state.Actor, _ *none) (models.Page[models.Freeze], error) {
		return whole(s.Registry.Freezes(ctx, actor))
	})
	send(s, route{
		Pattern: "POST /freezes",
		ID:      "add-freeze",
		Tag:     tag,
		Summary: "Set a freeze window",
		Needs:   auth.Manage,
		Status:  http.StatusCreated,
	}, func(ctx context.Context, actor state.Actor, _ *none, request models.NewFreeze) (models.Freeze, error) {
		return s.Registry.AddFreeze(ctx, actor, request)
	})
	get(s, route{
		Pattern: "DELETE /freezes/{id}",
		ID:      "delete-freeze",
		Tag:     tag,
		Summary: "Lift a freeze window",
		Needs:   auth.Manage,
	}, func(ctx context.Context, actor state.Actor, p *ByID) (none, error) {
		return none{}, s.Registry.DeleteFreeze(ctx, actor, p.ID)
	})
}
