package client

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Drift compares the three tables with the catalog now.
func (c *Client) Drift(ctx context.Context) ([]models.Drift, error) {
	return list[models.Drift](ctx, c, "/drift", nil)
}

// LastDrift returns the last timed comparison. It costs the database nothing.
func (c *Client) LastDrift(ctx context.Context) (models.DriftReport, error) {
	return get[models.DriftReport](ctx, c, "/drift", params{"last": true}.values())
}

// AdoptDrift opens a change that makes the catalog say what the tables hold, for the
// given items or, if there are none, for all that have drifted.
func (c *Client) AdoptDrift(ctx context.Context, items []models.Ref) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, "/drift/adopt", params{"items": items})
}

// PutBackDrift is the opposite of [Client.AdoptDrift]: its change makes the tables hold what the catalog says.
func (c *Client) PutBackDrift(ctx context.Context, items []models.Ref) (*models.ChangeDetail, error) {
	return post[*models.ChangeDetail](ctx, c, "/drift/put-back", params{"items": items})
}
