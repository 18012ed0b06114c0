package client

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"reflect"
	"time"

	"github.com/featreg/featreg/models"
)

// Window picks one page of a list. The zero Window is the first, at the server's default size.
type Window struct {
	Cursor string // the Next of the page before
	Limit  int    // up to [models.MaxPageSize]
}

// params is the fields of a small JSON body, or of a query.
type params map[string]any

// values returns the query, which leaves out what is zero.
func (p params) values() url.Values {
	values := url.Values{}
	for name, value := range p {
		if reflect.ValueOf(value).IsZero() {
			continue
		}
		if at, isTime := value.(time.Time); isTime {
			values.Set(name, at.Format(time.RFC3339Nano))
		} else {
			values.Set(name, fmt.Sprint(value))
		}
	}
	return values
}

// page gets one page of a list.
func page[T any](ctx context.Context, c *Client, path string, filter params, w Window) (models.Page[T], error) {
	query := params{"cursor": w.Cursor, "limit": w.Limit}.values()
	maps.Copy(query, filter.values())
	return get[models.Page[T]](ctx, c, path, query)
}

// all yields a whole list, and gets each page when it is reached. It ends after an error.
func all[T any](ctx context.Context, c *Client, path string, filter params) iter.Seq2[T, error] {
	return models.AllPages(func(cursor string) (models.Page[T], error) {
		return page[T](ctx, c, path, filter, Window{Cursor: cursor, Limit: models.MaxPageSize})
	})
}

// list gets a list that comes as one page.
func list[T any](ctx context.Context, c *Client, path string, filter params) ([]T, error) {
	only, err := get[models.Page[T]](ctx, c, path, filter.values())
	return only.Items, err
}

// Collect reads the rest of a list into memory.
func Collect[T any](items iter.Seq2[T, error]) ([]T, error) {
	var collected []T
	for item, err := range items {
		if err != nil {
			return nil, err
		}
		collected = append(collected, item)
	}
	return collected, nil
}
