package redisson

import (
	"context"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/router/store"
)

// Redis scans a small hash once for each field of an HMGET, so HGETALL is up to three times
// faster when most of a hash is wanted. It is several times slower when little is.
const (
	// minWholeFields and minWholeKeys are the smallest read for which the choice matters.
	minWholeFields = 12
	minWholeKeys   = 8
	// measuredKeys is how many hashes of a read are asked for their number of fields.
	measuredKeys = 8
)

// Hashes reads some fields of the hash at prefix+key, for each key.
func (c *Conn) Hashes(ctx context.Context, prefix string, keys, fields []string, into store.Rows) error {
	read := hashRead{conn: c, prefix: prefix, keys: keys, fields: fields, into: into}
	if len(fields) < minWholeFields || len(keys) < minWholeKeys {
		return read.byField(ctx)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout) // for both pipelines, if it takes two
	defer cancel()
	shape := shapeOf(prefix, fields)
	switch c.widths.choose(shape) {
	case readWhole:
		wasteful, err := read.whole(ctx)
		refused := errors.Is(err, errWholeRefused)
		late := isPastDeadline(ctx) // perhaps because of a huge hash
		if wasteful || refused || late {
			c.widths.avoidWhole(shape)
		}
		if !refused {
			return err
		}
	case measureFirst:
		if read.wantsMost(ctx) {
			c.widths.preferWhole(shape)
		}
	case readByField:
	}
	return read.byField(ctx)
}

// isPastDeadline does not ask ctx.Err, since a connection can notice the deadline before the context does.
func isPastDeadline(ctx context.Context) bool {
	deadline, has := ctx.Deadline()
	return has && !time.Now().Before(deadline)
}

type hashRead struct {
	conn         *Conn
	prefix       string
	keys, fields []string
	into         store.Rows
}

func (r *hashRead) byField(ctx context.Context) error {
	replies, err := r.conn.Pipeline(ctx, r.keys, func(b rueidis.Builder, key string) rueidis.Completed {
		return b.Hmget().Key(r.prefix + key).Field(r.fields...).Build()
	})
	if err != nil {
		return err
	}
	for i := range replies {
		values, err := replies[i].ToArray()
		if err != nil {
			r.into.FailRow(i, err)
			continue
		}
		row := r.into.Row(i)
		for j := range min(len(row), len(values)) {
			if text, err := values[j].ToString(); err == nil { // the error is Redis's nil
				row[j] = store.Cell{Text: text, State: store.Found}
			}
		}
	}
	return nil
}

// wantsMost reports whether the read wants two thirds or more of each of its first hashes.
func (r *hashRead) wantsMost(ctx context.Context) bool {
	replies, err := r.conn.Pipeline(ctx, r.keys[:measuredKeys], func(b rueidis.Builder, key string) rueidis.Completed {
		return b.Hlen().Key(r.prefix + key).Build()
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

// errWholeRefused is Redis's own refusal of an HGETALL, as by an ACL that allows only HMGET.
var errWholeRefused = errors.New("HGETALL was refused")

// whole reads with HGETALL, and reports whether that fetched more unwanted bytes than wanted ones.
func (r *hashRead) whole(ctx context.Context) (wasteful bool, err error) {
	replies, err := r.conn.Pipeline(ctx, r.keys, func(b rueidis.Builder, key string) rueidis.Completed {
		return b.Hgetall().Key(r.prefix + key).Build()
	})
	if err != nil {
		return false, err
	}
	for i := range replies {
		if _, refused := rueidis.IsRedisErr(replies[i].Error()); refused {
			return false, errWholeRefused
		}
	}
	picker := newFieldPicker(r.fields)
	for i := range replies {
		pairs, err := replies[i].ToArray()
		if err != nil {
			r.into.FailRow(i, err)
			continue
		}
		picker.pick(pairs, r.into.Row(i))
	}
	return picker.unwantedBytes > picker.wantedBytes, nil
}

// fieldPicker takes the wanted fields out of whole hashes.
type fieldPicker struct {
	fields []string
	// cellOf says where a field goes in a row. Two features may want one field: repeats has the later ones.
	cellOf  map[string]int
	repeats []int
	// lastOrder has the cell of each field of the last hash. Hashes that one job wrote mostly
	// share an order, which saves a look-up for each value.
	lastOrder []int

	wantedBytes, unwantedBytes int
}

func newFieldPicker(fields []string) *fieldPicker {
	p := &fieldPicker{fields: fields, cellOf: make(map[string]int, len(fields)), lastOrder: make([]int, 2*len(fields))}
	for cell, field := range fields {
		if _, repeated := p.cellOf[field]; repeated {
			p.repeats = append(p.repeats, cell)
		} else {
			p.cellOf[field] = cell
		}
	}
	return p
}

// pick fills a row from a hash, in which fields and values alternate.
func (p *fieldPicker) pick(pairs []rueidis.RedisMessage, row []store.Cell) {
	for position := range len(pairs) / 2 {
		field, _ := pairs[2*position].ToString() // a hash holds only strings
		text, _ := pairs[2*position+1].ToString()
		cell, wanted := p.find(field, position)
		if !wanted {
			p.unwantedBytes += len(field) + len(text)
			continue
		}
		p.wantedBytes += len(field) + len(text)
		row[cell] = store.Cell{Text: text, State: store.Found}
	}
	for _, cell := range p.repeats {
		row[cell] = row[p.cellOf[p.fields[cell]]]
	}
}

func (p *fieldPicker) find(field string, position int) (cell int, wanted bool) {
	guess := &p.lastOrder[min(position, len(p.lastOrder)-1)]
	if p.fields[*guess] == field {
		return *guess, true
	}
	cell, wanted = p.cellOf[field]
	*guess = cell
	return cell, wanted
}
