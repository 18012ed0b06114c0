// Package persona reads FACETAGADSVC sources: a feature is a tag of the person whose IMEI is the id.
package persona

import (
	"context"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/backend"
	"github.com/featreg/featreg/router/internal/exact"
	"github.com/featreg/featreg/router/internal/redisson"
	"github.com/featreg/featreg/router/store"
)

// Query asks one persona service for some tags.
type Query struct {
	PersonasType int64    `json:"personasType"`
	Service      string   `json:"service"`
	Keys         []string `json:"keys"` // with the prefix that the service wants
	Tags         []string `json:"tags"`
}

// Driver is the raw read.
type Driver interface {
	Get(ctx context.Context, query Query, into store.Rows) error
	Close()
}

// Type returns the store, on the drivers that open makes.
func Type(open store.Opener[Driver]) store.Type {
	newClient := func(driver Driver) store.Client { return client{Driver: driver} }
	storeType := store.Over(models.SourcePersona, open, newClient)
	storeType.KeyPrefix = keyPrefixOf
	return storeType
}

type client struct{ Driver }

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	personasType := batch.Source.Int(models.KeyPersonasType)
	keys := make([]string, len(batch.IDs))
	for i, id := range batch.IDs {
		keys[i] = models.PersonaKey(personasType, id)
	}
	query := Query{
		PersonasType: personasType,
		Service:      models.PersonaService(personasType),
		Keys:         keys,
		Tags:         batch.Fields(),
	}
	return c.Get(ctx, query, batch)
}

// Open returns the driver that persona.properties chooses.
func Open(folder store.Folder, file string) (Driver, error) {
	return backend.Open(folder, file,
		func(conn *redisson.Conn) Driver { return onRedis{Conn: conn} },
		func(gateway *backend.Gateway) Driver { return onGateway{Gateway: gateway} })
}

// onRedis keeps each person's tags in a hash.
type onRedis struct{ *redisson.Conn }

func (d onRedis) Get(ctx context.Context, query Query, into store.Rows) error {
	return d.Hashes(ctx, keyPrefix(query.PersonasType), query.Keys, query.Tags, into)
}

type onGateway struct{ *backend.Gateway }

func (d onGateway) Get(ctx context.Context, query Query, into store.Rows) error {
	question := backend.Question{Path: "persona/get", Body: query, KeyCount: len(query.Keys)}
	return backend.AskRows(ctx, d.Gateway, question, query.Tags, exact.Text, into)
}
