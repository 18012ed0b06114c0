package caller

import (
	"context"
	"errors"
	"strconv"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/jsonout"
	"github.com/featreg/featreg/router/internal/memory"
)

// MaxRequestIDBytes bounds a [SetRequest]'s RequestID.
const MaxRequestIDBytes = 256

// SetRequest asks for a feature set.
type SetRequest struct {
	Request
	// RequestID is the app's own name for the request. The training log keeps it, for joining labels.
	RequestID string `json:"requestId,omitempty"`
}

// SetAnswer has a column for each member of a feature set, in the set's order.
type SetAnswer struct {
	Table
	Set     *router.FeatureSet
	Request SetRequest
	// Revision is that of the catalog which was read. Canary is the change on top of it, or 0.
	Revision, Canary int64
}

// GetSet reads a feature set, whose members and all that they read are those of one moment. A member that fails
// costs only its own column. The error is as for [Caller.Get], or [models.NotFound] for an unknown set.
func (c *Caller) GetSet(ctx context.Context, name string, request SetRequest) (*SetAnswer, error) {
	return c.ReadSet(ctx, c.router.View(), name, request)
}

// ReadSet is [Caller.GetSet] on the items of a view.
func (c *Caller) ReadSet(ctx context.Context, view router.View, name string, request SetRequest) (*SetAnswer, error) {
	set, err := findSet(view, name, request)
	if err != nil {
		return nil, err
	}
	table, err := c.Read(ctx, view, set.Members, request.Request)
	if err != nil {
		return nil, err
	}
	for _, column := range table.Columns {
		column.Name = set.ColumnNames[column.RegisterID]
	}
	table.countSet(view, set)
	cursor := view.Cursor()
	answer := &SetAnswer{Table: *table, Set: set, Request: request, Revision: cursor.Revision, Canary: cursor.Canary}
	hungUp := errors.Is(ctx.Err(), context.Canceled)
	if c.served != nil && !hungUp {
		c.served(answer)
	}
	return answer, nil
}

func findSet(view router.View, name string, request SetRequest) (*router.FeatureSet, error) {
	if len(request.RequestID) > MaxRequestIDBytes {
		return nil, models.Refuse(models.TooLarge, "requestId takes %s bytes, and the limit is %s",
			len(request.RequestID), MaxRequestIDBytes)
	}
	return view.FeatureSet(name)
}

// AppendJSON writes {"revision", "errors", "columns": [{"registerId", "name", "values"}]}.
// The values are those of [Table.AsText]. It fails on a value from an app's own code, and in package service if
// there is no memory for the answer.
func (a *SetAnswer) AppendJSON(out []byte) (_ []byte, err error) {
	table := a.AsText()
	meter := table.call.Meter()
	out = strconv.AppendInt(append(out, `{"revision":`...), a.Revision, 10)
	if a.Canary != 0 {
		out = strconv.AppendInt(append(out, `,"canary":`...), a.Canary, 10)
	}
	out, err = appendAny(append(out, `,"errors":`...), table.Errors)
	if err != nil {
		return nil, err
	}
	out = append(out, `,"columns":[`...)
	for _, column := range table.Columns {
		out, err = column.appendInOrder(jsonout.Comma(out), meter)
		if err != nil {
			return nil, err
		}
	}
	return append(out, "]}"...), nil
}

// MarshalJSON implements [json.Marshaler] with [SetAnswer.AppendJSON].
func (a *SetAnswer) MarshalJSON() ([]byte, error) { return a.AppendJSON(nil) }

func (c *Column) appendInOrder(out []byte, meter *memory.Meter) (_ []byte, err error) {
	out = strconv.AppendInt(append(out, `{"registerId":`...), c.RegisterID, 10)
	out, err = jsonout.Text(append(out, `,"name":`...), c.Name)
	if err != nil {
		return nil, err
	}
	out = append(out, `,"values":[`...)
	for position := range c.Outcomes {
		out, err = c.AppendValue(jsonout.Comma(out), position)
		if err != nil {
			return nil, err
		}
		if err := meter.Cover(len(out)); err != nil {
			return nil, err
		}
	}
	return append(out, "]}"...), nil
}
