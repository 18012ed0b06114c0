// Package schema has the router's GraphQL schema, the Go types behind it, and the code that gqlgen generates
// from both. Run `make generate` after changing the schema.
package schema

import (
	"context"
	"fmt"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	"github.com/featreg/featreg/router/internal/jsonout"
	"github.com/featreg/featreg/router/internal/memory"
	"github.com/featreg/featreg/router/store"
)

// ReadFailed is the code of an error that costs a feature or a column some of its values.
const ReadFailed = "read_failed"

// errorBytes is about what an error takes in the library and in the answer, besides its message.
const errorBytes = 1 << 10

// Feature is one feature of a result.
type Feature struct {
	FeatureID int64
	Result    *router.Result
	// Rows has the position in the result of each id that was asked for.
	Rows []int
}

// Values also reports the feature's failure, if it has one. As in the REST calls, a value that is not UTF-8 is one.
func (f *Feature) Values(ctx context.Context) ([]*Value, error) {
	failure := f.Result.Failure(f.FeatureID)
	position := f.Result.FeaturePosition(f.FeatureID)
	values, err := encodeList(ctx, len(f.Rows), func(out []byte, i int) ([]byte, error) {
		cell := f.Result.At(f.Rows[i], position)
		if cell.State != store.Found {
			return out, nil
		}
		longer, err := jsonout.Text(out, cell.Text)
		if err != nil {
			if failure == nil {
				failure = err
			}
			return out, nil
		}
		return longer, nil
	})
	if err != nil || failure == nil {
		return values, err
	}
	message := fmt.Sprintf("feature %d: %v", f.FeatureID, failure)
	if err := reportFailure(ctx, "featureId", f.FeatureID, message); err != nil {
		return nil, err
	}
	return values, nil
}

// FeatureSet is the answer for a feature set.
type FeatureSet struct {
	Name     string
	Revision int64
	Canary   *int64
	Columns  []*Column
}

// Column is one column of a feature set.
type Column struct {
	*caller.Column
	// Failure is the message of its first failure, or "".
	Failure string
}

// Values encodes the values as the REST calls do.
func (c *Column) Values(ctx context.Context) ([]*Value, error) { return c.encode(ctx, c.AppendValue) }

// JSON is [Column.Values] with each value's JSON in a string.
func (c *Column) JSON(ctx context.Context) ([]*Value, error) {
	return c.encode(ctx, func(out []byte, position int) ([]byte, error) {
		json, err := c.AppendValue(nil, position)
		if err != nil {
			return nil, err
		}
		return jsonout.Text(out, string(json))
	})
}

// encode writes the values that were found, and reports the column's failure if it has one.
func (c *Column) encode(ctx context.Context, appendValue appendFunc) ([]*Value, error) {
	if c.Failure != "" {
		if err := reportFailure(ctx, "registerId", c.RegisterID, c.Failure); err != nil {
			return nil, err
		}
	}
	return encodeList(ctx, len(c.Outcomes), func(out []byte, position int) ([]byte, error) {
		if c.Outcomes[position] != caller.Found {
			return out, nil
		}
		return appendValue(out, position)
	})
}

// reportFailure adds an error at the field that is being resolved, and leaves the field its other values.
// It fails if the call has no memory for the error.
func reportFailure(ctx context.Context, idKey string, id int64, message string) error {
	if err := memory.Of(ctx).Take(errorBytes + 2*len(message)); err != nil {
		return err
	}
	extensions := map[string]any{"code": ReadFailed, idKey: strconv.FormatInt(id, 10)}
	graphql.AddError(ctx, &gqlerror.Error{Message: message, Extensions: extensions})
	return nil
}
