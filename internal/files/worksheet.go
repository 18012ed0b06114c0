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
	// hiddenRows are the numbers of those among rows that are hidden.
	hiddenRows []int64
	// The rest is about the cell being read. Rows and cells may leave their position out, to mean the next one.
	row, column          int
	typeCode             string // its attribute t
	style                int
	hasFormula, hasValue bool
	isRowHidden          bool
}

func (w *workbook) readSheet(name string) (rows []row, hidden []int64, err error) {
	s := &sheetScan{workbook: w}
	if err := w.scan(name, s.start, s.endCell); err != nil {
		return nil, nil, err
	}
	s.rows = slices.DeleteFunc(s.rows, row.isEmpty)
	for _, area := range s.merges {
		s.fillDown(area)
	}
	return s.rows, s.hiddenRows, nil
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
		s.isRowHidden, _ = strconv.ParseBool(attribute(element, "hidden"))
		return s.startRow(attribute(element, "r"))
	case "c":
		s.typeCode = attribute(element, "t")
		s.style = 0
		if style := attribute(element, "s"); style != "" {
			s.style, _ = strconv.Atoi(style)
		}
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
		if s.isRowHidden {
			s.hiddenRows = append(s.hiddenRows, int64(s.row))
		}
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
	if s.hasFormula && !s.isResult(text) {
		return cell{column: s.column, text: "=…", typ: cellFailure}, nil
	}
	if text == "" {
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
		c.text = strings.ToUpper(strconv.FormatBool(text == "1"))
	case "e": // an error, such as #N/A
		c.typ = cellFailure
	case "d": // a date, in ISO 8601
		c.text = strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1)
		c.typ = cellDate
	case "n", "":
		return s.numberCell(text)
	}
	if c.typ == cellText && s.format().altersText {
		c.typ = cellDisguised
	}
	return c, nil
}

// isResult reports whether a formula's saved value was calculated. Libraries such as xlsxwriter cannot do that.
// They save 0 or nothing, and ask the spreadsheet to calculate.
func (s *sheetScan) isResult(text string) bool {
	if s.uncalculated {
		return text != "" && text != "0"
	}
	return text != "" || (s.typeCode == "str" && s.hasValue)
}

// generalFormat is that of a cell with no style.
var generalFormat numberFormat

func (s *sheetScan) format() *numberFormat {
	if s.style < 0 || s.style >= len(s.formats) {
		return &generalFormat
	}
	return s.formats[s.style]
}

func (s *sheetScan) numberCell(text string) (cell, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return cell{}, err
	}
	if s.format().isDate {
		date, err := excelize.ExcelDateToTime(number, s.from1904)
		if err != nil {
			return cell{}, err
		}
		return cell{column: s.column, text: date.Round(time.Second).Format(time.DateTime), typ: cellDate}, nil
	}
	shown, typ := s.format().show(number)
	return cell{column: s.column, text: shown, typ: typ}, nil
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
