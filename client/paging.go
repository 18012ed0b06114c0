package client

import (
	"context"
	"fmt"
	"iter"
	"net/url"
	"time"

	"github.com/featreg/featreg/models"
)

// Window picks one page of a list. The zero Window is the first, at the server's default size.
type Window struct {
	Cursor string // the Next of the page before
	Limit  int    // up to [models.MaxPageSize]
}

// params builds a query from the values that are not zero.
type params map[string]any

func (p params) values() url.Values {
	values := url.Values{}
	for name, value := range p {
		switch value {
		case "", 0, int64(0), false:
			continue
		}
		if at, isTime := value.(time.Time); !isTime {
			values.Set(name, fmt.Sprint(value))
		} else if !at.IsZero() {
			values.Set(name, at.Format(time.RFC3339Nano))
		}
	}
	return values
}

// page gets one page of a list.
func page[T any](ctx context.Context, c *Client, path string, filter params, w Window) (models.Page[T], error) {
	query := params{"cursor": w.Cursor, "limit": w.Limit}.values()
	for name, values := range filter.values() {
		query[name] = values
	}
	return get[models.Page[T]](ctx, c, path, query)
}

// all yields a whole list, and gets each page when it is reached. It ends after an error.
func all[T any](ctx context.Context, c *Client, path string, filter params) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for w := (Window{Limit: models.MaxPageSize}); ; {
			current, err := page[T](ctx, c, path, filter, w)
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range current.Items {
				if !yield(item, nil) {
					return
				}
			}
			if w.Cursor = current.Next; w.Cursor == "" {
				return
			}
		}
	}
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
