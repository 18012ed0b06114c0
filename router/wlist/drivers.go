package wlist

import (
	"context"
	"errors"
	"slices"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/backend"
	"github.com/featreg/featreg/router/internal/redisson"
	"github.com/featreg/featreg/router/store"
)

// Open returns the driver that a wlist_{clientId}.properties file chooses.
func Open(folder store.Folder, file string) (Driver, error) {
	return backend.Open(folder, file,
		func(conn *redisson.Conn) Driver { return onRedis{Conn: conn} },
		func(gateway *backend.Gateway) Driver { return onGateway{Gateway: gateway} })
}

// onRedis keeps each list in a Redis list of JSON objects, in ascending order.
type onRedis struct{ *redisson.Conn }

var errFilter = errors.New(
	"only WList itself understands a filter; use a gateway, or a filter operator on the registration")

func (d onRedis) Scan(ctx context.Context, query Query) ([]List, error) {
	if query.Filter != "" {
		return nil, errFilter
	}
	keys := redisson.Prefixed(keyPrefix(query.TableID), query.Keys)
	start, stop := -query.Limit, -1
	if query.Ascending {
		start, stop = 0, query.Limit-1
	}
	if err := ctx.Err(); err != nil { // a batch has many scans, and nobody waits for the rest
		return nil, err
	}
	ctx = redisson.Shared(ctx)
	replies, err := d.Pipeline(ctx, keys, func(b rueidis.Builder, key string) rueidis.Completed {
		return b.Lrange().Key(key).Start(int64(start)).Stop(int64(stop)).Build()
	})
	if err != nil {
		return nil, err
	}
	lists := make([]List, len(replies))
	for i := range replies {
		rows, err := parseRows(replies[i])
		if !query.Ascending {
			slices.Reverse(rows)
		}
		lists[i] = List{Rows: rows, Err: err}
	}
	return lists, nil
}

func parseRows(reply rueidis.RedisResult) ([]models.Object, error) {
	texts, err := reply.AsStrSlice()
	if err != nil {
		return nil, err
	}
	rows := make([]models.Object, len(texts))
	for i, text := range texts {
		row, err := models.ParseJSON(text)
		if err != nil || !row.IsObject() {
			return nil, errors.New("a row is not a JSON object")
		}
		rows[i] = row.Object()
	}
	return rows, nil
}

type onGateway struct{ *backend.Gateway }

func (d onGateway) Scan(ctx context.Context, query Query) ([]List, error) {
	question := backend.Question{Path: "wlist/scan", Body: query, KeyCount: len(query.Keys)}
	results, err := backend.Ask[[]models.Object](ctx, d.Gateway, question)
	if err != nil {
		return nil, err
	}
	lists := make([]List, len(results))
	for i, rows := range results {
		lists[i].Rows = rows
	}
	return lists, nil
}
