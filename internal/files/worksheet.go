package files

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// sheetScan collects one worksheet's cells.
type sheetScan struct {
	*workbook
	rows   []row
	merges []string
	// The rest is about the cell being read. Rows and cells may leave their position out, to mean the next one.
	row, column          int
	typeCode, style      string // its attributes t and s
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
		s.typeCode = attribute(element, "t")
		s.style = attribute(element, "s")
		s.hasFormula = false
		s.hasValue = false
		return s.moveToCell(attribute(element, "r"))
	case "f":
		s.hasFormula = true
	case "v":
		s.hasValue = true
	case "mergeCell":
		s.merges = append(s.merges, attribute(element, "ref"))
		s.keep(1, 0)
		return s.exceeded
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
	if err != nil {
		return err
	}
	if c.text == "" {
		return nil
	}
	s.keep(1, len(c.text))
	s.reserve(cellBytes)
	if s.exceeded != nil {
		return s.exceeded
	}
	if len(s.rows) == 0 || s.rows[len(s.rows)-1].number != s.row {
		s.rows = append(s.rows, row{number: s.row})
	}
	current := &s.rows[len(s.rows)-1]
	if c.column <= current.lastColumn() {
		return fmt.Errorf("the cells of row %d are out of order", s.row)
	}
	current.cells = append(current.cells, c)
	return nil
}

// cellOf reads a cell's text by its type: ECMA-376 part 1, 18.18.11.
func (s *sheetScan) cellOf(text string) (cell, error) {
	c := cell{column: s.column, text: text}
	if text == "" {
		resultIsEmptyText := s.typeCode == "str" && s.hasValue
		if s.hasFormula && !resultIsEmptyText {
			c.text = "=…"
			c.typ = cellFailure
		}
		return c, nil
	}
	switch s.typeCode {
	case "s": // a shared text
		index, err := strconv.Atoi(text)
		if err != nil || index < 0 || index >= len(s.sharedTexts) {
			return c, fmt.Errorf("row %d refers to a text that is missing", s.row)
		}
		c.text = s.sharedTexts[index]
	case "b": // true or false
		c.text = strconv.FormatBool(text == "1")
	case "e": // an error, such as #N/A
		c.typ = cellFailure
	case "d": // a date, in ISO 8601
		c.text = strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1)
		c.typ = cellDate
	case "n", "":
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
		if err != nil {
			return cell{}, err
		}
		return cell{column: s.column, text: date.Round(time.Second).Format(time.DateTime), typ: cellDate}, nil
	}
	return cell{column: s.column, text: strconv.FormatFloat(number, 'f', -1, 64), typ: cellNumber}, nil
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
		s.keep(1, len(shown.text))
		if s.exceeded != nil {
			return
		}
		if place, taken := slices.BinarySearchFunc(s.rows[i].cells, column-1, byColumn); !taken {
			s.rows[i].cells = slices.Insert(s.rows[i].cells, place, shown)
		}
	}
}
