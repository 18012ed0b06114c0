package store

import (
	"database/sql"
	"fmt"
	"reflect"

	"gorm.io/gorm"
	"gorm.io/gorm/callbacks"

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
	records, hasNext, err := readUpTo[R](query.Order(key+" DESC"), w.Size())
	if err != nil {
		return page, fmt.Errorf("read a page: %w", err)
	}
	for _, record := range records {
		item, position := show(record)
		page.Items = append(page.Items, item)
		if hasNext {
			page.Next = models.Int(position).Text
		}
	}
	return page, nil
}

// PageBytes is how much text ends a page early, so that its size does not depend on how large its items are.
const PageBytes = 1 << 20

// readUpTo reads a query's first records, until it has most of them or [PageBytes] of text.
func readUpTo[R any](query *gorm.DB, most int) (records []*R, hasMore bool, err error) {
	rows, err := query.Limit(most + 1).Rows() // one more shows whether another page follows
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	bytes := 0
	for rows.Next() {
		if len(records) == most || bytes >= PageBytes {
			return records, true, nil
		}
		record, err := scanRecord[R](query, rows)
		if err != nil {
			return nil, false, err
		}
		records = append(records, record)
		bytes += textBytes(reflect.ValueOf(record).Elem())
	}
	return records, false, rows.Err()
}

// scanRecord reads the current row as gorm's Find would. ScanRows alone skips the record's AfterFind.
func scanRecord[R any](query *gorm.DB, rows *sql.Rows) (*R, error) {
	record := new(R)
	if err := query.ScanRows(rows, record); err != nil {
		return nil, err
	}
	if hook, ok := any(record).(callbacks.AfterFindInterface); ok {
		if err := hook.AfterFind(query); err != nil {
			return nil, err
		}
	}
	return record, nil
}

// textBytes sums up the strings and byte slices in a record. It goes by reflection so that no column is forgotten.
func textBytes(value reflect.Value) int {
	bytes := 0
	switch value.Kind() {
	case reflect.String:
		return value.Len()
	case reflect.Struct:
		for _, field := range value.Fields() {
			bytes += textBytes(field)
		}
	case reflect.Slice:
		if value.Type().Elem().Kind() == reflect.Uint8 {
			return value.Len()
		}
		for i := range value.Len() {
			bytes += textBytes(value.Index(i))
		}
	}
	return bytes
}
