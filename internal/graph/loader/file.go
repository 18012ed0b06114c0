package loader

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// column is one that the loader reads.
type column int

const (
	colUser column = iota
	colTarget
	colCount
	// The rest are optional.
	colAction
	colTargetType
	colRisk
	colName
	colCategory
	columnCount
)

func (c column) String() string {
	return [columnCount]string{"user_id", "target_id", "interaction_count", "action", "target_type", "risk_score", "name", "category"}[c]
}

// matches lets userId stand for user_id.
func (c column) matches(name string) bool {
	return strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(c.String(), "_", ""))
}

// accepts says whether the column can be of a Parquet type, and what it should be.
func (c column) accepts(t parquet.Type) (ok bool, wanted string) {
	// A decimal or a time is stored as a number or as bytes, but does not mean them.
	name, kind := t.String(), t.Kind()
	plain := !slices.ContainsFunc([]string{"DECIMAL", "DATE", "TIME"}, func(other string) bool { return strings.HasPrefix(name, other) })
	text, whole := plain && kind == parquet.ByteArray, plain && (kind == parquet.Int32 || kind == parquet.Int64)
	switch c {
	case colUser, colTarget:
		return text || whole, "strings or whole numbers"
	case colCount:
		return whole, "whole numbers"
	case colRisk:
		return whole || kind == parquet.Float || kind == parquet.Double, "floating-point or whole numbers"
	default:
		return text, "strings"
	}
}

// file is an open Parquet file that has the right columns.
type file struct {
	*parquet.File
	closer io.Closer
	// columns is by the position of a leaf in the file.
	columns  map[int]column
	unsigned [columnCount]bool
}

func openFile(path string) (*file, error) {
	raw, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &file{closer: raw, columns: map[int]column{}}
	if err := f.readFooter(raw); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), raw.Close())
	}
	return f, nil
}

func (f *file) close() { _ = f.closer.Close() } // it was only read

func (f *file) readFooter(raw *os.File) error {
	info, err := raw.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("it is a folder; name its files, as in DIR/*.parquet")
	}
	if f.File, err = parquet.OpenFile(raw, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return fmt.Errorf("not a Parquet file: %w", err)
	}
	var present, missing []string
	for _, field := range f.Schema().Fields() {
		present = append(present, field.Name())
	}
	for c := range columnCount {
		if at := slices.IndexFunc(present, c.matches); at >= 0 {
			err = errors.Join(err, f.use(c, present[at]))
		} else if c <= colCount {
			missing = append(missing, c.String())
		}
	}
	if missing != nil {
		return fmt.Errorf("it lacks the columns %s; it has %s", strings.Join(missing, ", "), strings.Join(present, ", "))
	}
	return err
}

func (f *file) use(c column, name string) error {
	leaf, ok := f.Schema().Lookup(name)
	if !ok || !leaf.Node.Leaf() || leaf.MaxRepetitionLevel > 0 {
		return fmt.Errorf("the column %s must hold one value a row, not a list or a group", name)
	}
	t := leaf.Node.Type()
	if ok, wanted := c.accepts(t); !ok {
		return fmt.Errorf("the column %s is %s, but must hold %s", name, t, wanted)
	}
	f.columns[leaf.ColumnIndex], f.unsigned[c] = c, strings.HasSuffix(t.String(), ",false)") // as in INT(64,false)
	return nil
}

// each visits the rows in order, a page of each column at a time.
func (f *file) each(visit func(row) error) error {
	number := 0
	for _, group := range f.RowGroups() {
		err := eachOfGroup(group, func(values parquet.Row) error {
			number++
			r, err := f.parse(values)
			if err != nil {
				return fmt.Errorf("row %d: %w", number, err)
			}
			return visit(r)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func eachOfGroup(group parquet.RowGroup, visit func(parquet.Row) error) error {
	const rowsARead = 256
	rows, buffer := group.Rows(), make([]parquet.Row, rowsARead)
	defer rows.Close()
	for {
		n, err := rows.ReadRows(buffer)
		for _, values := range buffer[:n] {
			if err := visit(values); err != nil {
				return err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}
