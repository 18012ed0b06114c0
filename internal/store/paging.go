package store

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

// Window picks a page of a list that runs from newest to oldest.
type Window struct {
	Cursor string // the Next of the page before, or ""
	Limit  int
}

// Size is the number of items that a page should have.
func (w Window) Size() int {
	if w.Limit <= 0 {
		return models.DefaultPageSize
	}
	return min(w.Limit, models.MaxPageSize)
}

// ErrBadCursor refuses a cursor that featreg did not hand out.
func ErrBadCursor() error {
	return models.RefuseField("cursor", "the cursor is not one that this list gave; start again without it")
}

// ReadPage reads one page of a query, by descending key. It counts all that match, unless total is given.
// show turns a record into the page's item, and also returns the record's key.
func ReadPage[R, T any](
	query *gorm.DB, key string, w Window, total *int64, show func(*R) (T, int64),
) (models.Page[T], error) {
	page := models.Page[T]{Items: []T{}}
	query = query.Model(new(R)).Session(&gorm.Session{})
	if total == nil {
		total = new(int64)
		if result := query.Count(total); result.Error != nil {
			return page, fmt.Errorf("count the rows of %s: %w", result.Statement.Table, result.Error)
		}
	}
	page.Total = int(*total)
	if w.Cursor != "" {
		below, ok := models.ParseID(w.Cursor)
		if !ok {
			return page, ErrBadCursor()
		}
		query = query.Where(key+" < ?", below)
	}
	// One record more than the page holds shows whether another page follows.
	records, err := find[R](query.Order(key + " DESC").Limit(w.Size() + 1))
	if err != nil {
		return page, err
	}
	hasNext := len(records) > w.Size()
	for i := range min(len(records), w.Size()) {
		item, position := show(&records[i])
		page.Items = append(page.Items, item)
		if hasNext {
			page.Next = models.Int(position).Text
		}
	}
	return page, nil
}
