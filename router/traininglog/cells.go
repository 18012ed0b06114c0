package traininglog

import (
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/featreg/featreg/router/caller"
)

// cells are the values of one field, all of one type.
type cells interface {
	typeName() string
	node() parquet.Node
	count() int
	bytes() int64
	// appendCell appends what Parquet stores for one cell, as part of the column with the given index.
	appendCell(out []parquet.Value, position, column int) []parquet.Value
}

// What a cell, and the header of a string or a list, take in memory.
const (
	cellBytes   = 9
	headerBytes = 24
)

// scalarType is how a Go type is kept and stored.
type scalarType[T any] struct {
	name, listName string
	node           parquet.Node
	value          func(T) parquet.Value
	// detach, if set, gives the values memory of their own, and returns how much.
	detach func(values []T) (bytes int64)
}

var (
	doubles = &scalarType[float64]{
		name: "double", listName: "double_list", node: parquet.Leaf(parquet.DoubleType), value: parquet.DoubleValue,
	}
	floats = &scalarType[float32]{
		name: "float", listName: "float_vector", node: parquet.Leaf(parquet.FloatType), value: parquet.FloatValue,
	}
	longs = &scalarType[int64]{name: "long", listName: "long_list", node: parquet.Int(64), value: parquet.Int64Value}
	bools = &scalarType[bool]{name: "bool", node: parquet.Leaf(parquet.BooleanType), value: parquet.BooleanValue}
	times = &scalarType[int64]{name: "time", node: parquet.Timestamp(parquet.Microsecond), value: parquet.Int64Value}
	texts = &scalarType[string]{
		name: "string", listName: "string_list", node: parquet.String(), value: textValue, detach: detachTexts,
	}
	documents = &scalarType[string]{name: "json", node: parquet.JSON(), value: textValue, detach: detachTexts}
)

func textValue(text string) parquet.Value { return parquet.ByteArrayValue([]byte(text)) }

// detachTexts copies each, since it may be a small part of a store's large answer.
func detachTexts(values []string) (bytes int64) {
	for i, text := range values {
		values[i] = strings.Clone(text)
		bytes += int64(headerBytes + len(text))
	}
	return bytes
}

// copyOf returns a copy of the values, and its size.
func (t *scalarType[T]) copyOf(values []T) ([]T, int64) {
	copied := slices.Clone(values)
	bytes := int64(len(copied) * cellBytes)
	if t.detach != nil {
		bytes += t.detach(copied)
	}
	return copied, bytes
}

// cellsOf copies a column. What has no Parquet type is kept as the JSON that is served.
func cellsOf(column *caller.Column) (cells, error) {
	switch values := column.Values().(type) {
	case []float64:
		return scalarsOf(doubles, values, column.Outcomes), nil
	case []float32:
		return scalarsOf(floats, values, column.Outcomes), nil
	case []int64:
		return scalarsOf(longs, values, column.Outcomes), nil
	case []bool:
		return scalarsOf(bools, values, column.Outcomes), nil
	case []string:
		return scalarsOf(texts, values, column.Outcomes), nil
	case [][]float64:
		return listsOf(doubles, values, column.Outcomes), nil
	case [][]float32:
		return listsOf(floats, values, column.Outcomes), nil
	case [][]int64:
		return listsOf(longs, values, column.Outcomes), nil
	case [][]string:
		return listsOf(texts, values, column.Outcomes), nil
	}
	encoded := make([]string, len(column.Outcomes))
	for position := range encoded {
		text, err := column.AppendValue(nil, position)
		if err != nil {
			return nil, err
		}
		encoded[position] = string(text)
	}
	return scalarsOf(documents, encoded, column.Outcomes), nil
}

func textUnlessEmpty(of *scalarType[string], text string) cells {
	if text == "" {
		return scalarsOf(of, nil, nil)
	}
	return scalarsOf(of, []string{text}, nil)
}

// outcomes say which cells have a value. If they are nil, all do.
type outcomes []caller.Outcome

func (o outcomes) isNull(position int) bool { return o != nil && o[position] != caller.Found }

// Parquet's definition levels for an optional column, which say how much of a cell is there.
const (
	levelNull    = 0
	levelValue   = 1 // or a list that is empty
	levelElement = 2
)

func null(column int) parquet.Value { return parquet.NullValue().Level(0, levelNull, column) }

type scalars[T any] struct {
	of       *scalarType[T]
	values   []T
	outcomes outcomes
	size     int64
}

func scalarsOf[T any](of *scalarType[T], values []T, found outcomes) cells {
	copied, size := of.copyOf(values)
	return &scalars[T]{of: of, values: copied, outcomes: slices.Clone(found), size: size}
}

func (s *scalars[T]) typeName() string   { return s.of.name }
func (s *scalars[T]) node() parquet.Node { return s.of.node }
func (s *scalars[T]) count() int         { return len(s.values) }
func (s *scalars[T]) bytes() int64       { return s.size }

func (s *scalars[T]) appendCell(out []parquet.Value, position, column int) []parquet.Value {
	if s.outcomes.isNull(position) {
		return append(out, null(column))
	}
	return append(out, s.of.value(s.values[position]).Level(0, levelValue, column))
}

type lists[T any] struct {
	of       *scalarType[T]
	values   [][]T
	outcomes outcomes
	size     int64
}

func listsOf[T any](of *scalarType[T], values [][]T, found outcomes) cells {
	l := &lists[T]{of: of, values: make([][]T, len(values)), outcomes: slices.Clone(found)}
	for i, list := range values {
		copied, size := of.copyOf(list)
		l.values[i] = copied
		l.size += headerBytes + size
	}
	return l
}

func (l *lists[T]) typeName() string   { return l.of.listName }
func (l *lists[T]) node() parquet.Node { return parquet.List(l.of.node) }
func (l *lists[T]) count() int         { return len(l.values) }
func (l *lists[T]) bytes() int64       { return l.size }

func (l *lists[T]) appendCell(out []parquet.Value, position, column int) []parquet.Value {
	if l.outcomes.isNull(position) {
		return append(out, null(column))
	}
	if len(l.values[position]) == 0 {
		return append(out, parquet.NullValue().Level(0, levelValue, column))
	}
	for i, element := range l.values[position] {
		repetition := min(i, 1) // 0 starts a row, and 1 continues its list
		out = append(out, l.of.value(element).Level(repetition, levelElement, column))
	}
	return out
}
