package api

import (
	"strconv"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Paging is the parameters of a list. It is exported because huma skips an embedded struct that is not.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" doc:"The size of a page."`
	Cursor string `query:"cursor" doc:"The next of the page before."`
}

func (p Paging) window() state.Window { return state.Window{Cursor: p.Cursor, Limit: p.Limit} }

// offset reads the cursor of a list that is paged by position.
func (p Paging) offset() (int, error) {
	if p.Cursor == "" {
		return 0, nil
	}
	offset, err := strconv.ParseUint(p.Cursor, 10, 31)
	if err != nil {
		return 0, store.ErrBadCursor()
	}
	return int(offset), nil
}

// whole returns a use case's list as its only page.
func whole[T any](items []T, err error) (models.Page[T], error) {
	return models.Page[T]{Items: items, Total: len(items)}, err
}

// pageOf cuts a page from a list that is in memory.
func pageOf[T any](items []T, p Paging) (models.Page[T], error) {
	offset, err := p.offset()
	if err != nil {
		return models.Page[T]{}, err
	}
	start := min(offset, len(items))
	end := min(start+p.window().Size(), len(items))
	page := models.Page[T]{Items: items[start:end], Total: len(items)}
	if end < len(items) {
		page.Next = strconv.Itoa(end)
	}
	return page, nil
}
