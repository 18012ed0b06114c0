// Package wlist reads WLIST sources: a feature is one field of each row of the list whose
// key is the id, joined with "|", or several fields as a JSON array.
package wlist

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/exact"
	"github.com/featreg/featreg/router/store"
)

// Query is one scan of several lists.
type Query struct {
	ClientID  string      `json:"clientId"`
	TableID   int64       `json:"tableId"`
	Keys      []string    `json:"keys"`
	Fields    []string    `json:"fields"`
	Ascending bool        `json:"isAsc"`
	Limit     int         `json:"limit"`
	Filter    models.JSON `json:"filter,omitempty"`
	FieldType models.JSON `json:"fieldType,omitempty"`
}

// List is the rows under one key, in the order asked for, or why they could not be read.
type List struct {
	Rows []models.Object
	Err  error
}

// Driver is the raw read. It returns a list for each key.
type Driver interface {
	Scan(ctx context.Context, query Query) ([]List, error)
	Close()
}

// Type returns the store, on the drivers that open makes.
func Type(open store.Opener[Driver]) store.Type {
	newClient := func(driver Driver) store.Client { return client{Driver: driver} }
	storeType := store.Over(models.SourceWList, open, newClient)
	storeType.KeyPrefix = keyPrefixOf
	return storeType
}

type client struct{ Driver }

// parallelScans bounds what one batch asks of a store at once. Each feature is a scan of its own.
const parallelScans = 8

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	var scans errgroup.Group
	scans.SetLimit(parallelScans)
	for feature := range batch.Features {
		scans.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil { // the router cannot catch it on this goroutine
					err = fmt.Errorf("the driver panicked: %v", cause)
				}
			}()
			c.scan(ctx, batch, feature)
			return nil
		})
	}
	return scans.Wait()
}

func (c client) scan(ctx context.Context, batch *store.Batch, feature int) {
	query, format := plan(batch, batch.Features[feature])
	lists, err := c.Scan(ctx, query)
	if err != nil {
		for id := range batch.IDs {
			batch.Fail(id, feature, err)
		}
		return
	}
	for id := range batch.IDs {
		list := lists[id]
		if list.Err != nil {
			batch.Fail(id, feature, list.Err)
			continue
		}
		rows := list.Rows[:min(len(list.Rows), query.Limit)]
		if len(rows) > models.MaxRows {
			batch.Fail(id, feature, errTooManyRows)
			continue
		}
		if !isText(rows, query.Fields) {
			batch.Fail(id, feature, exact.ErrNotText)
			continue
		}
		if text, found := format(rows, query.Fields); found {
			batch.Set(id, feature, text)
		}
	}
}

// isText reports whether some fields of the rows can be taken out of JSON unaltered.
func isText(rows []models.Object, fields []string) bool {
	for _, row := range rows {
		for _, field := range fields {
			if !exact.Unquotes(row.Get(field)) {
				return false
			}
		}
	}
	return true
}

var errTooManyRows = fmt.Errorf("a list has more than %d rows; give the feature a limit", models.MaxRows)

// formatter makes one value of a list's rows. found is false if no row has any of the fields.
type formatter func(rows []models.Object, fields []string) (text string, found bool)

func plan(batch *store.Batch, feature store.Feature) (Query, formatter) {
	query := Query{
		ClientID:  batch.Source.ClientID(),
		TableID:   batch.Source.Int(models.KeyTableID),
		Keys:      batch.IDs,
		Fields:    models.RowFields(feature.Config),
		Limit:     models.MaxRows + 1, // one more shows that a list is too long
		FieldType: feature.Config.Get(models.KeyFieldType),
	}
	query.Ascending, _ = feature.Config.Get(models.KeyIsAsc).Bool()
	if limit, _ := feature.Config.Get(models.KeyLimit).Int(); limit > 0 && limit <= models.MaxRows {
		query.Limit = int(limit)
	}
	if filter := feature.Config.Get(models.KeyFilter); filter.Text() != "" {
		query.Filter = filter
	}
	if query.Fields != nil {
		return query, asJSON
	}
	query.Fields = []string{feature.Field}
	return query, joined
}

// joined keeps the place of a row without the field, so that two features of one list line up.
func joined(rows []models.Object, fields []string) (text string, found bool) {
	values := make([]string, len(rows))
	for i, row := range rows {
		value := row.Get(fields[0])
		values[i] = value.Text()
		found = found || !value.IsNull()
	}
	return strings.Join(values, models.ListSeparator), found
}

func asJSON(rows []models.Object, fields []string) (text string, found bool) {
	objects := make([]models.JSON, len(rows))
	picked := make(models.Object, 0, len(fields))
	for i, row := range rows {
		picked = picked[:0]
		for _, field := range fields {
			if value := row.Get(field); value != "" {
				picked = append(picked, models.Member{Key: field, Value: value})
				found = true
			}
		}
		objects[i] = picked.JSON()
	}
	return string(models.Array(objects)), found
}
