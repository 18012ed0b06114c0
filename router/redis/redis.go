// Package redis reads REDIS_CLUSTER sources: a feature is a field of the hash whose key is the id.
package redis

import (
	"context"

	"github.com/redis/rueidis"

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

// Open returns the driver for a Redisson JSON file: one server or a cluster.
func Open(folder store.Folder, file string) (Driver, error) {
	conn, err := redisson.Open(folder, file)
	if err != nil {
		return nil, err
	}
	return server{Conn: conn}, nil
}

type server struct{ *redisson.Conn }

func (s server) Get(ctx context.Context, keys, fields []string, into store.Rows) error {
	return s.Hashes(ctx, "", keys, fields, into)
}

// listedFields is about how many fields are listed of a hash, which may be huge.
const listedFields = 1000

func (s server) Fields(ctx context.Context, id string) ([]string, error) {
	replies, err := s.Pipeline(ctx, []string{id}, func(b rueidis.Builder, key string) rueidis.Completed {
		return b.Hscan().Key(key).Cursor(0).Count(listedFields).Build()
	})
	if err != nil {
		return nil, err
	}
	page, err := replies[0].AsScanEntry()
	if err != nil {
		return nil, err
	}
	var fields []string
	for i := 0; i < len(page.Elements); i += 2 { // fields and values alternate
		fields = append(fields, page.Elements[i])
	}
	return fields, nil
}
