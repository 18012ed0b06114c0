package redisson

import (
	"context"
	"errors"
	"time"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/router/store"
)

// errCannotReadWhole says that Redis has refused a command, as under an ACL that allows only HMGET, or is slow
// to say which hashes are compact.
var errCannotReadWhole = errors.New("the hashes cannot be read whole")

// pipelineUnlessRefused sends one command for each key. It fails with errCannotReadWhole if Redis refuses any.
func (r *hashRead) pipelineUnlessRefused(
	ctx context.Context, command func(b rueidis.Builder, key string) rueidis.Completed,
) ([]rueidis.RedisResult, error) {
	replies, err := r.conn.Pipeline(ctx, r.keys, command)
	if err != nil {
		return nil, err
	}
	for i := range replies {
		if _, refused := rueidis.IsRedisErr(replies[i].Error()); refused {
			return nil, errCannotReadWhole
		}
	}
	return replies, nil
}

// encodings asks how each hash is kept. It gives up after half of ctx's time, so that a frozen node of a cluster
// leaves time to read the others. A shorter deadline would not do: rueidis ignores it while another call dials.
func (r *hashRead) encodings(ctx context.Context) ([]rueidis.RedisResult, error) {
	var replies []rueidis.RedisResult
	var err error
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		replies, err = r.pipelineUnlessRefused(ctx, func(b rueidis.Builder, key string) rueidis.Completed {
			return b.ObjectEncoding().Key(key).Build()
		})
	}()
	deadline, _ := ctx.Deadline()
	select {
	case <-answered:
		return replies, err
	case <-time.After(time.Until(deadline) / 2):
		return nil, errCannotReadWhole
	}
}

// unboundedKeys returns the keys whose hashes may be of any size. Redis's settings bound both the number of
// fields and their length in a compact hash, whereas HLEN would not notice one huge value.
func (r *hashRead) unboundedKeys(ctx context.Context) (map[string]bool, error) {
	replies, err := r.encodings(ctx)
	if err != nil {
		return nil, err
	}
	unbounded := map[string]bool{}
	for i := range replies {
		encoding, err := replies[i].ToString()
		isCompact := encoding == "listpack" || encoding == "ziplist" // its name before Redis 7
		if !isCompact && !rueidis.IsRedisNil(err) {
			unbounded[r.keys[i]] = true
		}
	}
	return unbounded, nil
}

// whole reads compact hashes with HGETALL, and the others by field. It is wasteful if most are not known to be
// compact, or if it fetches more unwanted bytes than wanted ones.
func (r *hashRead) whole(ctx context.Context) (wasteful bool, err error) {
	unbounded, err := r.unboundedKeys(ctx)
	if err != nil {
		return false, err
	}
	replies, err := r.pipelineUnlessRefused(ctx, func(b rueidis.Builder, key string) rueidis.Completed {
		if unbounded[key] {
			return r.askForFields(b, key)
		}
		return b.Hgetall().Key(key).Build()
	})
	if err != nil {
		return false, err
	}
	picker := newFieldPicker(r.fields)
	for i := range replies {
		values, err := replies[i].ToArray()
		switch {
		case err != nil:
			r.into.FailRow(i, err)
		case unbounded[r.keys[i]]:
			fillInOrder(r.into.Row(i), values)
		default:
			picker.pick(values, r.into.Row(i))
		}
	}
	return 2*len(unbounded) > len(r.keys) || picker.unwantedBytes > picker.wantedBytes, nil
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
