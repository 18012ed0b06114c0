package redis

import (
	"context"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// Locate implements [store.Locator].
func (c *client) Locate(ctx context.Context, _ store.Source) models.Location {
	return models.Location{Servers: store.ServersOf(ctx, c.Driver)}
}
