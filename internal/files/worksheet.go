package files

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/featreg/featreg/models"
)

// maxTokenBytes has room for the largest value, with its characters escaped.
const maxTokenBytes = 8 * models.MaxConfigBytes

// scan streams a part. It calls start for each element, and end with the text of
// each cell or shared string.
func (w *workbook) scan(name string, start func(xml.StartElement) error, end func(text string) error) error {
	part, err := w.open(name)
	if err != nil {
		return err
	}
	defer part.Close()
	// encoding/xml holds a whole tag or text in memory, however long it is.
	limited := &io.LimitedReader{R: part}
	decoder := xml.NewDecoder(limited)
	var text cellContent
	for {
		limited.N = maxTokenBytes
		token, err := decoder.RawToken()
		if limited.N == 0 || len(text.bytes) > maxTokenBytes {
			w.exceed(models.Refuse(models.TooLarge, "a cell of a workbook can have up to %s MiB", maxTokenBytes>>20))
			return errLimit
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch token := token.(type) {
		case xml.StartElement:
			text.enter(token.Name.Local)
			err = start(token)
		case xml.CharData:
			text.add(token)
		case xml.EndElement:
			text.leave(token.Name.Local)
			if holdsText(token.Name.Local) {
				err = end(unescape(string(text.bytes)))
			}
		}
		if err != nil {
			return err
		}
	}
}

// holdsText reports whether an element is a cell or a shared string.
func holdsText(element string) bool { return element == "c" || element == "si" }

// cellContent collects the text of a cell or a shared string, from its <v> or its runs of <t>.
type cellContent struct {
	bytes  []byte
	wanted bool
	// phonetic is set inside <rPh>, whose <t> is a reading aid for East Asian text and not part of it.
	phonetic bool
}

func (c *cellContent) enter(element string) {
	if holdsText(element) {
		c.bytes = c.bytes[:0]
	}
	if element == "rPh" {
		c.phonetic = true
	}
	c.wanted = element == "v" || element == "t" && !c.phonetic
}

func (c *cellContent) add(text []byte) {
	if c.wanted {
		c.bytes = append(c.bytes, text...)
	}
}

func (c *cellContent) leave(element string) {
	c.wanted = false
	if element == "rPh" {
		c.phonetic = false
	}
}

var escapedCharacter = regexp.MustCompile(`_x[0-9a-fA-F]{4}_`)

// unescape undoes the _x000D_ with which xlsx writes characters that XML cannot carry.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escaped string) string {
		code, _ := strconv.ParseUint(escaped[2:6], 16, 16)
		return string(rune(code))
	})
}

func (w *workbook) readStrings(name string) error {
	return w.scan(name, func(xml.StartElement) error { return nil }, func(text string) error {
		w.strings = append(w.strings, text)
		if !w.spend(1, 0) || !w.hold(0, len(text)) {
			return errLimit
		}
		return nil
	})
}

// sheetScan collects one worksheet's cells.
type sheetScan struct {
	*workbook
	rows   []row
	merges []string
	// The cell being read. Rows and cells may leave their position out, to mean the next one.
	row, column          int
	cellType, style      string
	hasFormula, hasValue bool
}

func (w *workbook) readSheet(name string) ([]row, error) {
	s := &sheetScan{workbook: w}
	if err := w.scan(name, s.start, s.endCell); err != nil {
		return nil, err
	}
	s.rows = slices.DeleteFunc(s.rows, row.isEmpty)
	for _, area := range s.merges {
		s.fillDown(area)
	}
	return s.rows, nil
}

func attribute(element xml.StartElement, name string) string {
	for _, attr := range element.Attr {
		if attr.Name.Local == name {
			return attr.Value
		}
	}
	return ""
}

func (s *sheetScan) start(element xml.StartElement) error {
	switch element.Name.Local {
	case "row":
		return s.startRow(attribute(element, "r"))
	case "c":
		s.cellType, s.style = attribute(element, "t"), attribute(element, "s")
		s.hasFormula, s.hasValue = false, false
		return s.moveToCell(attribute(element, "r"))
	case "f":
		s.hasFormula = true
	case "v":
		s.hasValue = true
	case "mergeCell":
		s.merges = append(s.merges, attribute(element, "ref"))
		if !s.spend(1, 0) {
			return errLimit
		}
	}
	return nil
}

func (s *sheetScan) startRow(position string) (err error) {
	s.column = -1
	if position == "" {
		s.row++
		return nil
	}
	s.row, err = strconv.Atoi(position)
	return err
}

// moveToCell takes a position such as "C5".
func (s *sheetScan) moveToCell(position string) error {
	if position == "" {
		s.column++
		return nil
	}
	number, err := excelize.ColumnNameToNumber(strings.TrimRight(position, "0123456789"))
	s.column = number - 1
	return err
}

func (s *sheetScan) endCell(text string) error {
	c, err := s.cellOf(text)
	if err != nil || c.text == "" {
		return err
	}
	if !s.spend(1, len(c.text)) || !s.hold(0, cellBytes) {
		return errLimit
	}
	if len(s.rows) == 0 || s.rows[len(s.rows)-1].number != s.row {
		s.rows = append(s.rows, row{number: s.row})
	}
	cells := &s.rows[len(s.rows)-1].cells
	if c.column < 0 || len(*cells) > 0 && c.column <= (*cells)[len(*cells)-1].column {
		return fmt.Errorf("the cells of row %d are out of order", s.row)
	}
	*cells = append(*cells, c)
	return nil
}

func (s *sheetScan) cellOf(text string) (cell, error) {
	c := cell{column: s.column, text: text}
	switch {
	case text == "" && s.hasFormula && (s.cellType != "str" || !s.hasValue):
		c.text, c.sort = "=…", cellFailure
	case text == "":
	case s.cellType == "s":
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(s.strings) {
			return c, fmt.Errorf("row %d refers to a text that is missing", s.row)
		}
		c.text = s.strings[index]
	case s.cellType == "b":
		c.text = strconv.FormatBool(text == "1")
	case s.cellType == "e":
		c.sort = cellFailure
	case s.cellType == "d":
		c.text, c.sort = strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1), cellDate
	case s.cellType == "" || s.cellType == "n":
		return s.numberCell(text)
	}
	return c, nil
}

func (s *sheetScan) numberCell(text string) (cell, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return cell{}, err
	}
	if style, _ := strconv.Atoi(s.style); style >= 0 && style < len(s.isDate) && s.isDate[style] {
		date, err := excelize.ExcelDateToTime(number, s.from1904)
		return cell{column: s.column, text: date.Round(time.Second).Format(time.DateTime), sort: cellDate}, err
	}
	return cell{column: s.column, text: strconv.FormatFloat(number, 'f', -1, 64), sort: cellNumber}, nil
}

// fillDown gives every row under a merged cell the value that it shows, which only the top one stores.
func (s *sheetScan) fillDown(area string) {
	from, to, _ := strings.Cut(area, ":")
	column, top, _ := excelize.CellNameToCoordinates(from)
	_, bottom, _ := excelize.CellNameToCoordinates(to)
	byColumn := func(c cell, column int) int { return c.column - column }
	first, found := slices.BinarySearchFunc(s.rows, top, func(r row, number int) int { return r.number - number })
	if !found {
		return
	}
	at, found := slices.BinarySearchFunc(s.rows[first].cells, column-1, byColumn)
	if !found {
		return
	}
	shown := s.rows[first].cells[at]
	for i := first + 1; i < len(s.rows) && s.rows[i].number <= bottom; i++ {
		if !s.spend(1, len(shown.text)) {
			return
		}
		if place, taken := slices.BinarySearchFunc(s.rows[i].cells, column-1, byColumn); !taken {
			s.rows[i].cells = slices.Insert(s.rows[i].cells, place, shown)
		}
	}
}
