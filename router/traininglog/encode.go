package traininglog

import (
	"bytes"
	"fmt"

	"github.com/parquet-go/parquet-go"
)

const (
	// pageBytes is shared among a file's columns, each of which fills a page in memory.
	pageBytes    = 8 << 20
	maxPageBytes = 256 << 10
	// valuesAtOnce is about how many values are handed to the writer in one call.
	valuesAtOnce = 4096
)

// encode returns the Parquet file for records that have the same [fileKey].
func encode(records []*record) ([]byte, error) {
	fields := records[0].fields
	group := parquet.Group{}
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Snappy),
		parquet.DefaultEncoding(&parquet.Plain), // which every reader knows
		parquet.PageBufferSize(min(maxPageBytes, pageBytes/len(fields))),
	}
	for _, f := range fields {
		group[f.name] = parquet.Optional(f.cells.node())
		if f.label != "" {
			options = append(options, parquet.KeyValueMetadata(f.name, f.label))
		}
	}
	schema := parquet.NewSchema("served", group)
	indexOf := map[string]int{}
	for index, column := range schema.Fields() { // the schema sorts them by name
		indexOf[column.Name()] = index
	}

	var file bytes.Buffer
	writer := parquet.NewWriter(&file, append(options, schema)...)
	var scratch []parquet.Value
	for i, f := range fields {
		index := indexOf[f.name]
		column := columnWriter{to: writer.ColumnWriters()[index], index: index, values: scratch}
		if err := column.write(records, i); err != nil {
			return nil, fmt.Errorf("column %s: %w", f.name, err)
		}
		scratch = column.values
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return file.Bytes(), nil
}

type columnWriter struct {
	to     *parquet.ColumnWriter
	index  int
	values []parquet.Value // whole rows that the writer has not been given yet
}

// write writes one field of each record.
func (c *columnWriter) write(records []*record, fieldIndex int) error {
	for _, r := range records {
		f := &r.fields[fieldIndex]
		count := f.cells.count()
		for row := range r.rows {
			position := row - f.firstRow
			if f.everyRow {
				position = 0
			}
			if position >= 0 && position < count {
				c.values = f.cells.appendCell(c.values, position, c.index)
			} else {
				c.values = append(c.values, null(c.index))
			}
			if len(c.values) < valuesAtOnce {
				continue
			}
			if err := c.flush(); err != nil {
				return err
			}
		}
	}
	return c.flush()
}

func (c *columnWriter) flush() error {
	_, err := c.to.WriteRowValues(c.values)
	c.values = c.values[:0]
	return err
}
