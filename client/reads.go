package client

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/models"
)

// LiveRead reads the values of sample keys through the registry's router. It is audited.
func (c *Client) LiveRead(ctx context.Context, request models.LiveRead) (*models.LiveResult, error) {
	return post[*models.LiveResult](ctx, c, "/live-reads", request)
}

// Evidence says what live reads have shown of a change's current version.
func (c *Client) Evidence(ctx context.Context, change int64) (models.ChangeEvidence, error) {
	return get[models.ChangeEvidence](ctx, c, changePath(change, "/evidence"), nil)
}

// Usage says how routers have read a feature.
func (c *Client) Usage(ctx context.Context, featureID int64) (models.Usage, error) {
	return get[models.Usage](ctx, c, fmt.Sprintf("/features/%d/usage", featureID), nil)
}
