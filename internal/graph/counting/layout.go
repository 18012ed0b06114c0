package counting

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/featreg/featreg/internal/graph/dataset"
)

// The columns of a log. Only the last is optional.
const (
	colTime = iota
	colUser
	colAction
	colTarget
	colTargetType
	columnCount
)

var columnNames = [columnCount]string{"timestamp", "userId", "action", "targetId", "targetType"}

// separators has, last, the one that Hive writes by default.
const separators = "\t,;|\x01"

// columns says where each column stands in a line.
type columns struct {
	// places has -1 for a column that is missing.
	places [columnCount]int
	// width is how many fields a line has.
	width int
}

func columnsOf(names []string) columns {
	found := columns{width: len(names)}
	for column, wanted := range columnNames {
		found.places[column] = slices.IndexFunc(names, func(name string) bool {
			return dataset.FoldName(name) == dataset.FoldName(wanted)
		})
	}
	return found
}

func (c columns) missing() []string {
	var names []string
	for column, name := range columnNames[:colTargetType] {
		if c.places[column] < 0 {
			names = append(names, name)
		}
	}
	return names
}

func (c columns) check() error {
	if missing := c.missing(); missing != nil {
		return fmt.Errorf("lacks %s", strings.Join(missing, ", "))
	}
	return nil
}

// layout is how the lines of one log are written.
type layout struct {
	// partial is set for what a mapper or a reducer wrote. It has no use for the separator and the columns.
	partial            bool
	lineEnd, separator byte
	columns
	// firstLine is a hash of the first good line.
	firstLine uint64
}

// layoutOf reads a log's layout from its start. The first line that is a header or a good line decides it.
func (c *Count) layoutOf(start []byte, lineEnd byte) (*layout, error) {
	const linesTried = 100
	lines := bytes.SplitN(start, []byte{lineEnd}, linesTried+1)
	lines = lines[:min(len(lines), linesTried)]
	reader := newLineReader(c.options)
	found, err := c.findLayout(lines, reader)
	if err != nil {
		return nil, err
	}
	found.lineEnd = lineEnd
	if at := slices.IndexFunc(lines, func(line []byte) bool { return reader.isGood(found, line) }); at >= 0 {
		found.firstLine = xxhash.Sum64(bytes.TrimSpace(lines[at]))
	}
	return found, nil
}

func (c *Count) findLayout(lines [][]byte, reader *lineReader) (*layout, error) {
	partial := &layout{partial: true}
	if c.options.OnlyPartial || reader.isGood(partial, lines[0]) {
		return partial, nil
	}
	for _, line := range lines {
		for _, separator := range []byte(separators) {
			given := &layout{separator: separator, columns: c.columns}
			if reader.isGood(given, line) {
				return given, nil
			}
			header, isHeader := headerOf(line, separator)
			if !isHeader {
				continue
			}
			if c.options.Split {
				return given, nil
			}
			return given.withHeader(header, line)
		}
	}
	// No line is good so far. The likeliest separator gives the most helpful reasons.
	sample := bytes.Join(lines, nil)
	likeliest := slices.MaxFunc([]byte(separators), func(a, b byte) int {
		return bytes.Count(sample, []byte{a}) - bytes.Count(sample, []byte{b})
	})
	return &layout{separator: likeliest, columns: c.columns}, nil
}

// withHeader takes the columns from a header that names them all. Any other must at least agree with the layout.
func (l *layout) withHeader(header columns, line []byte) (*layout, error) {
	fault := header.check()
	if fault == nil {
		return &layout{separator: l.separator, columns: header}, nil
	}
	if !l.agreesWith(header) {
		return nil, fmt.Errorf("its header %.200q %w; say with --columns what each column is", line, fault)
	}
	return l, nil
}

func (c columns) agreesWith(header columns) bool {
	for column, place := range header.places {
		if place >= 0 && place != c.places[column] {
			return false
		}
	}
	return header.width == c.width
}

// headerOf takes a line for a header if it names at least two of the required columns.
func headerOf(line []byte, separator byte) (header columns, isHeader bool) {
	fields, err := appendFields(nil, bytes.TrimPrefix(line, []byte("\uFEFF")), separator)
	if err != nil {
		return columns{}, false
	}
	var names []string
	for _, field := range fields {
		names = append(names, string(field))
	}
	header = columnsOf(names)
	return header, len(header.missing()) <= 2
}

// judge looks at a line that could not be read. A blank line and a header are not bad. The error is for a
// line after which no count of this log could be trusted.
func (l *layout) judge(line []byte, fault error) (isBad bool, err error) {
	if len(bytes.Trim(line, " \r\""+separators)) == 0 {
		return false, nil
	}
	if l.partial {
		return false, fault
	}
	header, isHeader := headerOf(line, l.separator)
	if !isHeader {
		return true, nil
	}
	if !l.agreesWith(header) {
		return false, errors.New("this header has other columns than the lines are read with; name them with --columns")
	}
	return false, nil
}
