package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

func (s *server) holdRoutes() {
	const tag = rolloutsTag
	get(s, route{
		Pattern:     "GET /hold",
		ID:          "get-hold",
		Tag:         tag,
		Summary:     "Show what is on hold after a restore",
		Description: "For admins of all teams. Others see `held_since` in `GET /registry`.",
	}, func(ctx context.Context, actor state.Actor, _ *none) (models.Hold, error) {
		return s.Registry.Hold(ctx, actor)
	})
	send(s, route{
		Pattern:     "POST /hold/resume",
		ID:          "resume-hold",
		Tag:         tag,
		Summary:     "Resume timed work and notifications",
		Description: "What is not dropped goes ahead, and schedules that are overdue are published at once.",
		Needs:       auth.Manage,
	}, func(ctx context.Context, actor state.Actor, _ *none, request models.Resumption) (none, error) {
		return none{}, s.Registry.Resume(ctx, actor, request)
	})
}
