package loader

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/featreg/featreg/internal/graph/dataset"
)

// column is one that the loader reads.
type column int

const (
	colUser column = iota
	colTarget
	colCount
	colAction
	colTargetType
	colRisk
	colName
	colCategory
	colProduct
	columnCount
)

// columnNames has each column's own name first. The others are used if a file lacks that.
var columnNames = [columnCount][]string{
	colUser:   {"user_id"},
	colTarget: {"target_id"},
	// Spark and DuckDB give these names to a count that has none.
	colCount:      {"interaction_count", "count", "count(1)", "count_star()"},
	colAction:     {"action"},
	colTargetType: {"target_type"},
	colRisk:       {"risk_score"},
	colName:       {"name", "product_name"},
	colCategory:   {"category"},
	colProduct:    {"product_id", "target_id"},
}

func (c column) String() string { return columnNames[c][0] }

// findIn returns which of some names is the column's, or "".
func (c column) findIn(names []string) string {
	for _, wanted := range columnNames[c] {
		matches := func(name string) bool { return dataset.FoldName(name) == dataset.FoldName(wanted) }
		if at := slices.IndexFunc(names, matches); at >= 0 {
			return names[at]
		}
	}
	return ""
}

// content is what a file is for.
type content int

const (
	unknownContent content = iota
	holdsEdges
	holdsRisks
	holdsProducts
)

// columns returns those that are read from such a file.
func (c content) columns() []column {
	switch c {
	case holdsRisks:
		return []column{colUser, colRisk}
	case holdsProducts:
		return []column{colProduct, colName, colCategory}
	default:
		return []column{colUser, colTarget, colCount, colAction, colTargetType, colRisk, colName, colCategory}
	}
}

// contentOf tells what a file is for by the names of its columns.
func contentOf(names []string) (content, error) {
	has := func(c column) bool { return c.findIn(names) != "" }
	switch {
	case has(colUser) && has(colRisk) && !has(colProduct) && !has(colCount):
		return holdsRisks, nil
	case has(colProduct) && (has(colName) || has(colCategory)) && !has(colUser) && !has(colCount):
		return holdsProducts, nil
	}
	var missing []string
	for _, c := range []column{colUser, colTarget, colCount} {
		if !has(c) {
			missing = append(missing, c.String())
		}
	}
	if missing != nil {
		return unknownContent, fmt.Errorf("it lacks the columns %s; it has %s",
			strings.Join(missing, ", "), strings.Join(names, ", "))
	}
	return holdsEdges, nil
}

// cells holds a row's values as text. A null is empty.
type cells [columnCount]string

// file is an open Parquet file that has the right columns.
type file struct {
	*parquet.File
	closer io.Closer
	holds  content
	// leaves is by the position of a leaf in the file. Those that are not read are nil.
	leaves []*leaf
	// fromFolders has the columns that folders such as action=purchase stand for.
	fromFolders cells
}

type leaf struct {
	column column
	decode decoder
}

func openFile(s *source) (*file, error) {
	raw, err := os.Open(s.path)
	if err != nil {
		return nil, err
	}
	f := &file{closer: raw}
	if err := f.readFooter(raw, s.partition); err != nil {
		f.close()
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return f, nil
}

func (f *file) close() { _ = f.closer.Close() } // it was only read

func (f *file) readFooter(raw *os.File, partition dataset.Partition) error {
	info, err := raw.Stat()
	if err != nil {
		return err
	}
	f.File, err = parquet.OpenFile(raw, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("not a Parquet file: %w", err)
	}
	return f.findColumns(partition)
}

// findColumns names all the columns that are missing, or else all that have a wrong type.
func (f *file) findColumns(partition dataset.Partition) error {
	var own []string
	for _, field := range f.Schema().Fields() {
		own = append(own, field.Name())
	}
	inFolders := slices.Sorted(maps.Keys(partition))
	var err error
	f.holds, err = contentOf(slices.Concat(own, inFolders))
	if err != nil {
		return err
	}
	f.leaves = make([]*leaf, len(f.Schema().Columns()))
	var wrongTypes []error
	for _, c := range f.holds.columns() {
		if name := c.findIn(own); name != "" {
			wrongTypes = append(wrongTypes, f.use(c, name))
		} else if name := c.findIn(inFolders); name != "" {
			f.fromFolders[c] = partition[name]
		}
	}
	return errors.Join(wrongTypes...)
}

func (f *file) use(c column, name string) error {
	found, ok := f.Schema().Lookup(name)
	if !ok || !found.Node.Leaf() || found.MaxRepetitionLevel > 0 {
		return fmt.Errorf("the column %s must hold one value a row, not a list or a group", name)
	}
	decode := decoderOf(found.Node.Type(), c != colRisk)
	if decode == nil {
		return fmt.Errorf("the column %s is %s, but must hold strings or numbers", name, found.Node.Type())
	}
	f.leaves[found.ColumnIndex] = &leaf{column: c, decode: decode}
	return nil
}

// eachRow visits the rows in order, a page of each column at a time. Their numbers start at 1.
func (f *file) eachRow(visit func(number int64, row *cells) error) error {
	var (
		number int64
		row    cells
	)
	for _, group := range f.RowGroups() {
		err := eachOfGroup(group, func(values parquet.Row) error {
			number++
			if err := f.decode(values, &row); err != nil {
				return fmt.Errorf("row %d: %w", number, err)
			}
			return visit(number, &row)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *file) decode(values parquet.Row, row *cells) error {
	*row = f.fromFolders
	for _, value := range values {
		wanted := f.leaves[value.Column()]
		if wanted == nil || value.IsNull() {
			continue
		}
		text, err := wanted.decode(value)
		if err != nil {
			return fmt.Errorf("%s %w", wanted.column, err)
		}
		row[wanted.column] = text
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
