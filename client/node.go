package client

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/models"
)

// Nodes lists the feature nodes, the furthest behind Kafka first.
func (c *Client) Nodes(ctx context.Context) ([]models.Node, error) {
	return list[models.Node](ctx, c, "/nodes", nil)
}

// ReportNode tells the registry how a feature node is doing. It takes the router role.
func (c *Client) ReportNode(ctx context.Context, status models.NodeStatus) error {
	return c.do(ctx, request{method: http.MethodPost, path: "/nodes/report", body: status, once: true})
}
