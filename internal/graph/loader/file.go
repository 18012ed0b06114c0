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

var columnNames = [columnCount]string{
	colUser:       "user_id",
	colTarget:     "target_id",
	colCount:      "interaction_count",
	colAction:     "action",
	colTargetType: "target_type",
	colRisk:       "risk_score",
	colName:       "name",
	colCategory:   "category",
}

func (c column) String() string { return columnNames[c] }

func (c column) isID() bool { return c == colUser || c == colTarget }

func (c column) isRequired() bool { return c.isID() || c == colCount }

// matches lets userId stand for user_id.
func (c column) matches(name string) bool {
	return strings.EqualFold(strings.ReplaceAll(name, "_", ""), strings.ReplaceAll(c.String(), "_", ""))
}

// accepts says whether the column can be of a Parquet type, and what it should be.
func (c column) accepts(t parquet.Type) (ok bool, wanted string) {
	kind := t.Kind()
	text := kind == parquet.ByteArray && !isDecimalOrTime(t)
	whole := (kind == parquet.Int32 || kind == parquet.Int64) && !isDecimalOrTime(t)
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

// isDecimalOrTime finds the types that are stored as a number or as bytes, but mean something else.
func isDecimalOrTime(t parquet.Type) bool {
	name := t.String()
	return strings.HasPrefix(name, "DECIMAL") || strings.HasPrefix(name, "DATE") || strings.HasPrefix(name, "TIME")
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
	f.File, err = parquet.OpenFile(raw, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("not a Parquet file: %w", err)
	}
	return f.findColumns()
}

// findColumns names all the columns that are missing, or else all that have a wrong type.
func (f *file) findColumns() error {
	var present, missing []string
	var wrongTypes []error
	for _, field := range f.Schema().Fields() {
		present = append(present, field.Name())
	}
	for c := range columnCount {
		if at := slices.IndexFunc(present, c.matches); at >= 0 {
			wrongTypes = append(wrongTypes, f.use(c, present[at]))
		} else if c.isRequired() {
			missing = append(missing, c.String())
		}
	}
	if missing != nil {
		return fmt.Errorf("it lacks the columns %s; it has %s",
			strings.Join(missing, ", "), strings.Join(present, ", "))
	}
	return errors.Join(wrongTypes...)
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
	f.columns[leaf.ColumnIndex] = c
	f.unsigned[c] = strings.HasSuffix(t.String(), ",false)") // as in INT(64,false)
	return nil
}

// eachRow visits the rows in order, a page of each column at a time.
func (f *file) eachRow(visit func(row) error) error {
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
	const rowsPerRead = 256
	buffer := make([]parquet.Row, rowsPerRead)
	rows := group.Rows()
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
