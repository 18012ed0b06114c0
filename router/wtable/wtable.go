// Package wtable reads WTABLE sources: a feature is a column of the row whose key is the
// id, perhaps compressed.
package wtable

import (
	"context"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/memory"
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
	newClient := func(driver Driver) store.Client { return client{Driver: driver} }
	storeType := store.Over(models.SourceWTable, open, newClient)
	storeType.KeyPrefix = keyPrefixOf
	return storeType
}

type client struct{ Driver }

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	query := Query{
		ClientID: batch.Source.ClientID(),
		TableID:  batch.Source.Int(models.KeyTableID),
		Keys:     batch.IDs,
		Columns:  batch.Fields(),
	}
	if err := c.Get(ctx, query, batch); err != nil {
		return err
	}
	unpacker := unpacker{budget: MaxBatchBytes, meter: memory.Of(ctx).Meter()}
	defer unpacker.meter.Release() // the router charges the call for the values from then on
	for feature := range batch.Features {
		compressID, given := batch.Features[feature].Config.Get(models.KeyCompressID).Int()
		if given && compressID != batch.Site.CompressNone {
			unpacker.unpackFeature(batch, feature, compressID == batch.Site.CompressGzip)
		}
	}
	return nil
}

// unpackFeature replaces each of a feature's values with what it unpacks to.
func (u *unpacker) unpackFeature(batch *store.Batch, feature int, isGzip bool) {
	for id := range batch.IDs {
		cell := batch.Row(id)[feature]
		if cell.State != store.Found || cell.Text == "" {
			continue
		}
		text, err := u.unpack(cell.Text, isGzip)
		if err != nil {
			batch.Fail(id, feature, err)
			continue
		}
		batch.Set(id, feature, text)
	}
}
