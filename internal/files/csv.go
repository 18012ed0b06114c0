package files

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/featreg/featreg/models"
)

// maxCSVLineBytes is needed because encoding/csv holds a whole row in memory, however many cells it has.
const maxCSVLineBytes = 2 * models.MaxConfigBytes

// dialect is how a CSV file separates its cells.
type dialect struct {
	separator rune
	// padded is set if a blank follows each separator, and so is no part of the next cell.
	padded bool
}

func (r *reader) readCSV(name, text string) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n") // Excel's "CSV (Macintosh)"
	}
	for line := range strings.Lines(text) {
		if len(line) > maxCSVLineBytes {
			r.exceed(models.Refuse(models.TooLarge, "a line of CSV can have up to %s MiB", maxCSVLineBytes>>20))
			return
		}
	}
	sec := r.newSection(name)
	sec.headings = []string{}
	var rows []row
	for next, err := range r.dialectOf(text).rows(text) {
		if err != nil {
			r.skip(sec.place(next.number), strayQuote())
			if r.stopped() {
				return
			}
			continue
		}
		if len(next.cells) == 1 && strings.HasPrefix(next.cells[0].text, markdownFence) {
			r.skip(sec.place(next.number), fenced())
			return
		}
		r.keep(len(next.cells), 0)
		r.reserve(rowBytes + len(next.cells)*cellBytes)
		if r.exceeded != nil {
			return
		}
		rows = append(rows, next)
	}
	hasHeader := r.readTable(sec, rows)
	if !hasHeader && len(rows) > 0 {
		r.fail(sec.place(0), noHeader())
	}
}

func strayQuote() models.Message {
	return models.Say(
		"a quote is out of place; a cell that holds quotes must stand in quotes itself, with each inner one doubled")
}

// dialectOf picks the separator under which the header names the most fields.
func (r *reader) dialectOf(text string) dialect {
	best := dialect{separator: ','}
	mostNamed := 0
	for _, separator := range ",;\t" {
		top := dialect{separator: separator}.topRows(text)
		at, named := r.findHeader(top)
		if named > mostNamed {
			best = dialect{separator: separator, padded: separator != '\t' && isPadded(top[at])}
			mostNamed = named
		}
	}
	return best
}

// topRows returns the rows among which the header must be.
func (d dialect) topRows(text string) []row {
	var top []row
	for next := range d.rows(text) { // a row with an error has no cells
		if len(top) == headerSearchRows {
			break
		}
		top = append(top, next)
	}
	return top
}

// isPadded reports whether each heading but the first starts with a blank.
func isPadded(header row) bool {
	for _, heading := range header.cells[1:] {
		if !strings.HasPrefix(heading.text, " ") {
			return false
		}
	}
	return true
}

// rows yields the rows that hold anything, numbered as a spreadsheet shows them.
func (d dialect) rows(text string) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		records := csv.NewReader(strings.NewReader(text))
		records.Comma = d.separator
		records.TrimLeadingSpace = d.padded
		records.FieldsPerRecord = -1 // rows may differ in length
		records.ReuseRecord = true
		breaksInCells := 0 // these start a line of the file, but not a row
		for {
			record, err := records.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if parse, ok := errors.AsType[*csv.ParseError](err); ok {
				if !yield(row{number: parse.StartLine - breaksInCells}, err) {
					return
				}
				breaksInCells += parse.Line - parse.StartLine
				continue
			}
			line, _ := records.FieldPos(0)
			next := row{number: line - breaksInCells, cells: make([]cell, 0, min(len(record), 16))}
			for column, text := range record {
				breaksInCells += strings.Count(text, "\n")
				if text != "" {
					next.cells = append(next.cells, cell{column: column, text: text})
				}
			}
			if !next.isEmpty() && !yield(next, nil) {
				return
			}
		}
	}
}
