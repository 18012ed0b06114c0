package wtable

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// keyPrefix keeps a table's keys apart from others in Redis.
func keyPrefix(tableID int64) string { return fmt.Sprintf("wtable:%d:", tableID) }

func keyPrefixOf(source store.Source) string { return keyPrefix(source.Int(models.KeyTableID)) }

// Locate implements [store.Locator].
func (c client) Locate(ctx context.Context, source store.Source) models.Location {
	return models.Location{Servers: store.ServersOf(ctx, c.Driver), Prefix: keyPrefixOf(source)}
}
