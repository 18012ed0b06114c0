package api

import (
	"context"
	"iter"
	"reflect"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// streamedPageSize is how many items of a whole list are in memory at a time.
	streamedPageSize = 100
	// streamedPageBytes has room for a page of the longest comments.
	streamedPageBytes = streamedPageSize * utf8.UTFMax * models.MaxCommentChars
)

// lazyList is a list in an answer whose items are made one at a time, while the answer is encoded.
type lazyList[Item any] iter.Seq2[Item, error]

// MarshalJSONTo implements [json.MarshalerTo].
func (list lazyList[Item]) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for item, err := range list {
		if err != nil {
			return err
		}
		if err := json.MarshalEncode(out, item); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}

// lazyPage has the JSON of a [models.Page].
type lazyPage[Item any] struct {
	Items lazyList[Item] `json:"items"`
	Total int            `json:"total"`
	Next  string         `json:"next"`
}

// paged is parameters that include [Paging].
type paged interface{ window() state.Window }

// longList adds a list that comes by the page if a limit is given, and otherwise whole.
func longList[Params paged, Item any](
	s *server, r route, list func(context.Context, state.Actor, *Params, state.Window) (models.Page[Item], error),
) {
	schemas := s.api.OpenAPI().Components.Schemas
	schemas.RegisterTypeAlias(reflect.TypeFor[lazyPage[Item]](), reflect.TypeFor[models.Page[Item]]())
	r.Description = "Without a limit it sends the whole list."
	get(s, r, func(ctx context.Context, actor state.Actor, p *Params) (lazyPage[Item], error) {
		if err := budget.Reserve(ctx, streamedPageBytes); err != nil {
			return lazyPage[Item]{}, err
		}
		read := func(w state.Window) (models.Page[Item], error) { return list(ctx, actor, p, w) }
		return readLongList((*p).window(), read)
	})
}

// readLongList reads the first page now. If the window has no limit, the others follow as the answer is encoded.
func readLongList[Item any](
	w state.Window, read func(state.Window) (models.Page[Item], error),
) (lazyPage[Item], error) {
	toTheEnd := w.Limit == 0
	if toTheEnd {
		w.Limit = streamedPageSize
	}
	first, err := read(w)
	if err != nil {
		return lazyPage[Item]{}, err
	}
	answer := lazyPage[Item]{Total: first.Total}
	if !toTheEnd {
		answer.Next = first.Next
		first.Next = "" // so that the items end with this page
	}
	items := models.AllPages(func(cursor string) (models.Page[Item], error) {
		if cursor == "" {
			return first, nil
		}
		return read(state.Window{Cursor: cursor, Limit: w.Limit})
	})
	answer.Items = lazyList[Item](items)
	return answer, nil
}
