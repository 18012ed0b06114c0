package files

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/featreg/featreg/models"
)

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
	// encoding/csv holds a whole row in memory, however many cells it has.
	for line := range strings.Lines(text) {
		if len(line) > 2*models.MaxConfigBytes {
			r.exceed(models.Refuse(models.TooLarge, "a line of CSV can have up to %s MiB", 2*models.MaxConfigBytes>>20))
			return
		}
	}
	src := r.newSource(name)
	src.headings = []string{}
	var rows []row
	for next, err := range r.dialectOf(text).rows(text) {
		if err != nil {
			r.fail(src.place(next.number), models.Say("a quote is out of place; a cell that holds quotes must stand in quotes itself, with each inner one doubled"))
			return
		}
		if !r.spend(len(next.cells), 0) || !r.hold(0, rowBytes+len(next.cells)*cellBytes) {
			return
		}
		rows = append(rows, next)
	}
	if len(rows) > 0 && !r.readTable(src, rows) {
		r.fail(src.place(0), noHeader())
	}
}

// dialectOf picks the separator under which the header makes most sense.
func (r *reader) dialectOf(text string) dialect {
	best, bestScore := dialect{separator: ','}, 0
	for _, separator := range ",;\t" {
		var top []row
		for next, err := range (dialect{separator: separator}).rows(text) {
			if err != nil || len(top) == headerSearchRows {
				break
			}
			top = append(top, next)
		}
		if at, score := r.findHeader(top); score > bestScore {
			padded := separator != '\t'
			for _, heading := range top[at].cells[1:] {
				padded = padded && strings.HasPrefix(heading.text, " ")
			}
			best, bestScore = dialect{separator, padded}, score
		}
	}
	return best
}

// rows yields the rows that hold anything, numbered as a spreadsheet shows them. It ends after an error.
func (d dialect) rows(text string) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		records := csv.NewReader(strings.NewReader(text))
		records.Comma, records.TrimLeadingSpace = d.separator, d.padded
		records.FieldsPerRecord, records.ReuseRecord = -1, true
		breaksInCells := 0
		for {
			record, err := records.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if parse, ok := errors.AsType[*csv.ParseError](err); ok {
				yield(row{number: parse.StartLine - breaksInCells}, err)
				return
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
