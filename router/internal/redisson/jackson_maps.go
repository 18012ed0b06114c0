package redisson

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/featreg/featreg/router/store"
)

var errPlainFields = errors.New(
	"the client file's codec is JsonJacksonCodec, but the hash has plain fields, as StringCodec writes them")

func (c *Conn) jacksonMaps(ctx context.Context, keys, fields []string, into store.Rows) error {
	ctx, cancel := context.WithTimeout(Shared(ctx), c.timeout) // for both reads
	defer cancel()
	quoted := make([]string, len(fields))
	for i, field := range fields {
		quoted[i] = jacksonString(field)
	}
	stored, err := c.readStored(ctx, keys, quoted)
	if err != nil {
		return err
	}
	var empty []int
	for i, row := range stored {
		if err := row.decode(fields); err != nil {
			into.FailRow(i, err)
			continue
		}
		if !row.hasValue() {
			empty = append(empty, i)
		}
		copy(into.Row(i), row.cells)
	}
	return c.failPlainHashes(ctx, keys, empty, fields, into)
}

// failPlainHashes looks again at the hashes that seemed empty. A Java program can give a map another codec than
// its file does, and then every read would miss.
func (c *Conn) failPlainHashes(
	ctx context.Context, keys []string, empty []int, fields []string, into store.Rows,
) error {
	if len(empty) == 0 {
		return nil
	}
	emptyKeys := make([]string, len(empty))
	for i, position := range empty {
		emptyKeys[i] = keys[position]
	}
	plain, err := c.readStored(ctx, emptyKeys, fields)
	if err != nil {
		return err
	}
	for i, row := range plain {
		if row.hasValue() {
			into.FailRow(empty[i], errPlainFields)
		}
	}
	return nil
}

func (c *Conn) readStored(ctx context.Context, keys, fields []string) (storedRows, error) {
	rows := make(storedRows, len(keys))
	for i := range rows {
		rows[i].cells = make([]store.Cell, len(fields))
	}
	return rows, c.hashes(ctx, "", keys, fields, rows)
}

// storedRows is what Redis holds, before it is decoded.
type storedRows []storedRow

func (r storedRows) Row(key int) []store.Cell   { return r[key].cells }
func (r storedRows) FailRow(key int, err error) { r[key].err = err }

type storedRow struct {
	cells []store.Cell
	err   error
}

func (r storedRow) hasValue() bool {
	return slices.ContainsFunc(r.cells, func(cell store.Cell) bool { return cell.State == store.Found })
}

// decode works in place. Its error does not quote the value, which may be personal.
func (r storedRow) decode(fields []string) error {
	if r.err != nil {
		return r.err
	}
	for i, cell := range r.cells {
		if cell.State != store.Found {
			continue
		}
		value, err := jacksonValue(cell.Text)
		if err != nil {
			return fmt.Errorf("JsonJacksonCodec cannot read the field %q: %w", fields[i], err)
		}
		if value.IsNull() {
			r.cells[i] = store.Cell{}
		} else {
			r.cells[i].Text = value.Text()
		}
	}
	return nil
}
