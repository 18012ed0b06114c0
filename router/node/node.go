// Package node reads NODE sources: a feature is a field of the JSON object that a feature
// node keeps under the id.
package node

import (
	"context"
	"maps"
	"slices"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/backend"
	"github.com/featreg/featreg/router/internal/exact"
	"github.com/featreg/featreg/router/store"
)

const batchPath = "features/batch"

// Type returns the store.
func Type() store.Type { return store.Type{Number: models.SourceNode, Open: open} }

func open(folder store.Folder, file string) (store.Client, error) {
	node, err := backend.OpenHTTP(folder, file, "node")
	if err != nil {
		return nil, err
	}
	return client{Gateway: node}, nil
}

type client struct{ *backend.Gateway }

// batchQuestion asks for some fields of some keys, or for all their fields if none is named.
func batchQuestion(keys, fields []string) backend.Question {
	type body struct {
		Keys   []string `json:"keys"`
		Fields []string `json:"fields,omitempty"`
	}
	return backend.Question{Path: batchPath, Body: body{Keys: keys, Fields: fields}, KeyCount: len(keys)}
}

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	fields := batch.Fields()
	rows := rowsFrom{batch: batch}
	for keys := range slices.Chunk(batch.IDs, models.MaxNodeBatchKeys) {
		question := batchQuestion(keys, fields)
		if err := backend.AskRows(ctx, c.Gateway, question, fields, exact.Text, rows); err != nil {
			return err
		}
		rows.first += len(keys)
	}
	return nil
}

func (c client) Fields(ctx context.Context, id string) ([]string, error) {
	values, err := backend.Ask[map[string]models.JSON](ctx, c.Gateway, batchQuestion([]string{id}, nil))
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
