// Package wtable reads WTABLE sources: a feature is a column of the row whose key is the
// id, perhaps compressed.
package wtable

import (
	"context"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// Query is one multi-get.
type Query struct {
	ClientID string   `json:"clientId"`
	TableID  int64    `json:"tableId"`
	Keys     []string `json:"keys"`
	Columns  []string `json:"columns"`
}

// Driver is the raw read. It gives the bytes as they are stored.
type Driver interface {
	Get(ctx context.Context, query Query, into store.Rows) error
	Close()
}

// Type returns the store, on the drivers that open makes.
func Type(open store.Opener[Driver]) store.Type {
	return store.Over(models.SourceWTable, open, func(driver Driver) store.Client { return client{driver} })
}

type client struct{ Driver }

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	query := Query{batch.Source.ClientID(), batch.Source.Int(models.KeyTableID), batch.IDs, batch.Fields()}
	if err := c.Get(ctx, query, batch); err != nil {
		return err
	}
	unpacker := unpacker{budget: MaxBatchBytes}
	for feature := range batch.Features {
		compressID, given := batch.Features[feature].Config.Get(models.KeyCompressID).Int()
		if !given || compressID == batch.Site.CompressNone {
			continue
		}
		for id := range batch.IDs {
			if cell := batch.Row(id)[feature]; cell.State != store.Found || cell.Text == "" {
				continue
			} else if text, err := unpacker.unpack(cell.Text, compressID == batch.Site.CompressGzip); err != nil {
				batch.Fail(id, feature, err)
			} else {
				batch.Set(id, feature, text)
			}
		}
	}
	return nil
}
