package redisson

import (
	"context"
	"errors"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/router/store"
)

// Redis keeps a small hash as a compact list, which it scans once for each field of an HMGET. So HGETALL is up to
// three times faster when most of such a hash is wanted. It is several times slower when little is.
const (
	// minWholeFields and minWholeKeys are the smallest read for which the choice matters.
	minWholeFields = 12
	minWholeKeys   = 8
	// measuredKeys is how many hashes of a read are asked for their number of fields.
	measuredKeys = 8
)

// Hashes reads some fields of the hash at prefix+key, for each key.
func (c *Conn) Hashes(ctx context.Context, prefix string, keys, fields []string, into store.Rows) error {
	return c.hashes(Shared(ctx), prefix, keys, fields, into)
}

func (c *Conn) hashes(ctx context.Context, prefix string, keys, fields []string, into store.Rows) error {
	read := hashRead{conn: c, keys: Prefixed(prefix, keys), fields: fields, into: into}
	if len(fields) < minWholeFields || len(keys) < minWholeKeys || c.behindProxy() {
		return read.byField(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout) // for all of its pipelines
	defer cancel()
	shape := shapeOf(prefix, fields)
	switch c.widths.choose(shape) {
	case readWhole:
		wasteful, err := read.whole(ctx)
		impossible := errors.Is(err, errCannotReadWhole)
		if wasteful || impossible {
			c.widths.avoidWhole(shape)
		}
		if !impossible {
			return err
		}
	case readAndMeasure:
		// The read comes first, or a frozen node of a cluster would use up the time of the other nodes.
		if err := read.byField(ctx); err != nil {
			return err
		}
		if read.wantsMost(ctx) {
			c.widths.preferWhole(shape)
		}
		return nil
	case readByField:
	}
	return read.byField(ctx)
}

type hashRead struct {
	conn         *Conn
	keys, fields []string
	into         store.Rows
}

func (r *hashRead) byField(ctx context.Context) error {
	replies, err := r.conn.Pipeline(ctx, r.keys, r.askForFields)
	if err != nil {
		return err
	}
	for i := range replies {
		values, err := replies[i].ToArray()
		if err != nil {
			r.into.FailRow(i, err)
			continue
		}
		fillInOrder(r.into.Row(i), values)
	}
	return nil
}

func (r *hashRead) askForFields(b rueidis.Builder, key string) rueidis.Completed {
	return b.Hmget().Key(key).Field(r.fields...).Build()
}

// fillInOrder fills a row from the reply to an HMGET.
func fillInOrder(row []store.Cell, values []rueidis.RedisMessage) {
	for i := range min(len(row), len(values)) {
		if text, err := values[i].ToString(); err == nil { // the error is Redis's nil
			row[i] = store.Cell{Text: text, State: store.Found}
		}
	}
}

// wantsMost reports whether the read wants two thirds or more of each of its first hashes.
func (r *hashRead) wantsMost(ctx context.Context) bool {
	replies, err := r.conn.Pipeline(ctx, r.keys[:measuredKeys], func(b rueidis.Builder, key string) rueidis.Completed {
		return b.Hlen().Key(key).Build()
	})
	if err != nil {
		return false
	}
	var widest int64
	for _, reply := range replies {
		width, err := reply.AsInt64()
		if err != nil {
			return false
		}
		widest = max(widest, width)
	}
	return widest > 0 && 2*widest <= 3*int64(len(r.fields))
}
