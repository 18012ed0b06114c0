package store

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Locator is a [Client] that can tell where a source's values are. featreg decides by that
// who may read them live.
type Locator interface {
	Locate(ctx context.Context, source Source) models.Location
}

// Connection is a driver that can name what it connects to.
type Connection interface {
	// Servers returns names that any other driver for the same store shares at least one of.
	Servers(ctx context.Context) []string
}

// ServersOf returns a driver's servers, or none if it is no [Connection].
func ServersOf(ctx context.Context, driver interface{ Close() }) []string {
	connection, ok := driver.(Connection)
	if !ok {
		return nil
	}
	return connection.Servers(ctx)
}
