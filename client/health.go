package client

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Unwell returns a page of the features and registrations that are unwell now, the latest first.
// With a team it keeps that team's own, and those that its feature sets read.
func (c *Client) Unwell(ctx context.Context, team string, w Window) (models.Page[models.Unwell], error) {
	return page[models.Unwell](ctx, c, "/health", params{"team": team}, w)
}

// ItemHealth returns an item's reads over time, with the releases and drift that touched it.
func (c *Client) ItemHealth(ctx context.Context, ref models.Ref, by models.HealthStep) (*models.ItemHealth, error) {
	return get[*models.ItemHealth](ctx, c, itemPath(ref)+"/health", params{"by": string(by)}.values())
}
