package schema

import (
	"context"
	"errors"
	"io"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/memory"
)

// entryBytes is what a list's entry takes here and in the library, with a null in the answer.
const entryBytes = 56

// Value is a value that was found: a span of the JSON of its whole list.
type Value struct {
	list       *[]byte
	start, end int
}

// MarshalGQL implements [graphql.Marshaler].
func (v *Value) MarshalGQL(w io.Writer) {
	_, _ = w.Write((*v.list)[v.start:v.end]) // the library writes to a buffer
}

// UnmarshalGQL implements [graphql.Unmarshaler], which the generator asks of every scalar.
func (*Value) UnmarshalGQL(any) error { return errors.New("a Value is only for answers") }

// appendFunc appends the JSON of the value at a position, or nothing if it is null.
type appendFunc func(out []byte, position int) ([]byte, error)

// encodeList encodes so many values. It charges the call for them, and for the library's copy in the answer.
func encodeList(ctx context.Context, count int, appendValue appendFunc) ([]*Value, error) {
	meter := memory.Of(ctx).Meter()
	if err := meter.Cover(count * entryBytes); err != nil {
		return nil, err
	}
	list := new([]byte)
	spans := make([]Value, count)
	values := make([]*Value, count)
	for i := range count {
		longer, err := appendValue(*list, i)
		if err != nil {
			return nil, models.Refuse(models.Invalid, "a value cannot be written as JSON: %s", err)
		}
		if len(longer) == len(*list) {
			continue
		}
		if err := meter.Cover(count*entryBytes + 2*len(longer)); err != nil {
			return nil, err
		}
		spans[i] = Value{list: list, start: len(*list), end: len(longer)}
		values[i] = &spans[i]
		*list = longer
	}
	return values, nil
}
