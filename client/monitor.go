package client

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/models"
)

// Monitor says how graph loads, feature nodes and routers' reads are doing.
func (c *Client) Monitor(ctx context.Context) (*models.Monitor, error) {
	return get[*models.Monitor](ctx, c, "/monitor", nil)
}

// SetBaseline makes a load the one that a distribution's other loads are compared with.
func (c *Client) SetBaseline(ctx context.Context, choice models.BaselineChoice) error {
	return c.do(ctx, request{method: http.MethodPost, path: "/monitor/baseline", body: choice})
}
