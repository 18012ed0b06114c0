package client

import (
	"context"
	"net/http"

	"github.com/featreg/featreg/models"
)

// Hold shows what waits to be resumed after a restore. It takes an admin of all teams.
func (c *Client) Hold(ctx context.Context) (models.Hold, error) {
	return get[models.Hold](ctx, c, "/hold", nil)
}

// Resume ends the hold. It drops what the resumption names, and lets the rest go ahead.
func (c *Client) Resume(ctx context.Context, resumption models.Resumption) error {
	return c.do(ctx, request{method: http.MethodPost, path: "/hold/resume", body: resumption})
}
