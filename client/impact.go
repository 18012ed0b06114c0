package client

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Impact returns a page of the features and registrations that a change affects, with
// the read of a sample key before and after. The server makes up what the sample lacks.
func (c *Client) Impact(ctx context.Context, id int64, sample models.KeyInput, w Window) (models.Impact, error) {
	query := params{
		"key":         sample.Key,
		"entity_type": sample.EntityType,
		"bucket":      sample.Bucket,
		"cursor":      w.Cursor,
		"limit":       w.Limit,
	}
	return get[models.Impact](ctx, c, changePath(id, "/impact"), query.values())
}
