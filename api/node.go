package api

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

func (s *server) nodeRoutes() {
	const tag = "Fleet"
	get(s, route{
		Pattern: "GET /nodes",
		ID:      "list-nodes",
		Tag:     tag,
		Summary: "List the feature nodes, the furthest behind Kafka first",
	}, func(ctx context.Context, actor state.Actor, _ *none) (models.Page[models.Node], error) {
		return whole(s.Fleet.Nodes(ctx, actor))
	})
	send(s, route{
		Pattern:     "POST /nodes/report",
		ID:          "report-node",
		Tag:         tag,
		Summary:     "Say how far a feature node is behind Kafka",
		Description: "For the router role.",
		Needs:       auth.ReadFeed,
		Repeatable:  true,
	}, func(ctx context.Context, actor state.Actor, _ *none, status models.NodeStatus) (none, error) {
		return none{}, s.Fleet.ReportNode(ctx, actor, status)
	})
}
