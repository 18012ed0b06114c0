package wtable

import (
	"context"

	"github.com/featreg/featreg/router/internal/backend"
	"github.com/featreg/featreg/router/internal/redisson"
	"github.com/featreg/featreg/router/store"
)

// Open returns the driver that a wtable_{clientId}.properties file chooses.
func Open(folder store.Folder, file string) (Driver, error) {
	return backend.Open(folder, file,
		func(conn *redisson.Conn) Driver { return onRedis{Conn: conn} },
		func(gateway *backend.Gateway) Driver { return onGateway{Gateway: gateway} })
}

// onRedis keeps each row in a hash.
type onRedis struct{ *redisson.Conn }

func (d onRedis) Get(ctx context.Context, query Query, into store.Rows) error {
	return d.Hashes(ctx, keyPrefix(query.TableID), query.Keys, query.Columns, into)
}

type onGateway struct{ *backend.Gateway }

func (d onGateway) Get(ctx context.Context, query Query, into store.Rows) error {
	question := backend.Question{Path: "wtable/get", Body: query, KeyCount: len(query.Keys)}
	// encoding/json has undone the base64.
	textOf := func(value []byte) (string, error) { return string(value), nil }
	return backend.AskRows(ctx, d.Gateway, question, query.Columns, textOf, into)
}
