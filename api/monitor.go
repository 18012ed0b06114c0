package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

func (s *server) monitorRoutes() {
	const tag = "Monitor"
	get(s, route{
		Pattern: "GET /monitor",
		ID:      "get-monitor",
		Tag:     tag,
		Summary: "Show Dgraph's health, graph loads, drift, node lag and routers' reads, with the thresholds " +
			"that are crossed",
	}, func(ctx context.Context, actor state.Actor, _ *none) (*models.Monitor, error) {
		return s.Health.Monitor(ctx, actor)
	})
	send(s, route{
		Pattern:     "POST /monitor/baseline",
		ID:          "set-baseline",
		Tag:         tag,
		Summary:     "Make a load the baseline of a distribution",
		Description: "For admins of all teams.",
		Needs:       auth.Manage,
	}, func(ctx context.Context, actor state.Actor, _ *none, choice models.BaselineChoice) (none, error) {
		return none{}, s.Health.SetBaseline(ctx, actor, choice.Distribution, choice.Load)
	})
}
