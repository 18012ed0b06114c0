// Package node reads NODE sources: a feature is a field of the JSON object that a feature
// node keeps under the id.
package node

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/backend"
	"github.com/featreg/featreg/router/store"
)

const batchPath = "features/batch"

// Type returns the store.
func Type() store.Type {
	return store.Type{Number: models.SourceNode, Open: func(folder store.Folder, file string) (store.Client, error) {
		node, err := backend.OpenHTTP(folder, file, "node")
		return client{node}, err
	}}
}

type client struct{ *backend.Gateway }

type question struct {
	Keys   []string `json:"keys"`
	Fields []string `json:"fields,omitempty"` // all, if there are none
}

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	fields, first := batch.Fields(), 0
	for keys := range slices.Chunk(batch.IDs, models.MaxNodeBatchKeys) {
		err := backend.AskRows(ctx, c.Gateway, batchPath, question{keys, fields}, len(keys), fields, models.JSON.Text, rowsFrom{batch, first})
		if err != nil {
			return err
		}
		first += len(keys)
	}
	return nil
}

func (c client) Fields(ctx context.Context, id string) ([]string, error) {
	values, err := backend.Ask[map[string]models.JSON](ctx, c.Gateway, batchPath, question{Keys: []string{id}}, 1)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(values[0])), nil
}

// rowsFrom is the part of a batch that one request fills in.
type rowsFrom struct {
	batch *store.Batch
	first int
}

func (r rowsFrom) Row(key int) []store.Cell   { return r.batch.Row(r.first + key) }
func (r rowsFrom) FailRow(key int, err error) { r.batch.FailRow(r.first+key, err) }
