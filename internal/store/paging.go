package store

import (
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

// ReadPage reads a window of query, by descending key, and counts all that match unless
// the caller knows the total.
func ReadPage[R, T any](query *gorm.DB, key string, w Window, total *int64, show func(*R) (T, int64)) (models.Page[T], error) {
	page := models.Page[T]{Items: []T{}}
	query = query.Model(new(R)).Session(&gorm.Session{})
	if total == nil {
		total = new(int64)
		if err := query.Count(total).Error; err != nil {
			return page, err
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
	var records []R
	if err := query.Order(key + " DESC").Limit(w.Size() + 1).Find(&records).Error; err != nil {
		return page, err
	}
	for i := range records[:min(len(records), w.Size())] {
		item, position := show(&records[i])
		page.Items = append(page.Items, item)
		if len(records) > w.Size() {
			page.Next = models.Int(position).Text
		}
	}
	return page, nil
}

// First returns the record that query finds, or nil.
func First[R any](query *gorm.DB) (*R, error) {
	var records []R
	if err := query.Limit(1).Find(&records).Error; err != nil || len(records) == 0 {
		return nil, err
	}
	return &records[0], nil
}
