// Package redis reads REDIS_CLUSTER sources: a feature is a field of the hash whose key is the id.
package redis

import (
	"context"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/redisson"
	"github.com/featreg/featreg/router/store"
)

// Driver is the raw read.
type Driver interface {
	store.FieldLister
	Get(ctx context.Context, keys, fields []string, into store.Rows) error
	Close()
}

// Type returns the store, on the drivers that open makes. They share one cache.
func Type(open store.Opener[Driver], options Cache) store.Type {
	cache := options.build()
	newClient := func(driver Driver) store.Client { return &client{Driver: driver, cache: cache} }
	storeType := store.Over(models.SourceRedis, open, newClient)
	if cache != nil {
		storeType.Close = func() { cache.StopAllGoroutines() }
	}
	return storeType
}

type client struct {
	Driver
	cache *cache // nil if it is off
}

func (c *client) Read(ctx context.Context, batch *store.Batch) error {
	if c.cache == nil || batch.Fresh {
		return c.Get(ctx, batch.IDs, batch.Fields(), batch)
	}
	return c.readCached(ctx, batch)
}

// Open returns the driver for a Redisson JSON file.
func Open(folder store.Folder, file string) (Driver, error) {
	conn, err := redisson.Open(folder, file)
	if err != nil {
		return nil, err
	}
	return server{Conn: conn}, nil
}

type server struct{ *redisson.Conn }

func (s server) Get(ctx context.Context, keys, fields []string, into store.Rows) error {
	return s.Maps(ctx, keys, fields, into)
}

func (s server) Fields(ctx context.Context, id string) ([]string, error) { return s.MapFields(ctx, id) }
