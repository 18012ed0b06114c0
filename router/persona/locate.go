package persona

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// keyPrefix keeps a service's keys apart from others in Redis.
func keyPrefix(personasType int64) string { return fmt.Sprintf("persona:%d:", personasType) }

func keyPrefixOf(source store.Source) string { return keyPrefix(source.Int(models.KeyPersonasType)) }

// Locate implements [store.Locator].
func (c client) Locate(ctx context.Context, source store.Source) models.Location {
	return models.Location{Servers: store.ServersOf(ctx, c.Driver), Prefix: keyPrefixOf(source)}
}
