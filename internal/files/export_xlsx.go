package files

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/featreg/featreg/models"
)

// textFormat is the built-in number format "@", under which a spreadsheet keeps what is typed.
const textFormat = 49

// The widths of columns, in characters.
const (
	usualWidth = 16.0
	wideWidth  = 44.0 // for JSON and descriptions
)

// xlsxWriter adds the sheets of one workbook.
type xlsxWriter struct {
	book                    *excelize.File
	headingStyle, textStyle int
}

func (x *export) writeXLSX(out io.Writer) error {
	book := excelize.NewFile()
	defer book.Close()
	w, err := newXLSXWriter(book)
	if err != nil {
		return err
	}
	grids := x.sheets()
	// A new workbook comes with one sheet, which becomes our first.
	if err := book.SetSheetName(book.GetSheetName(0), grids[0].name); err != nil {
		return fmt.Errorf("name the first sheet: %w", err)
	}
	for _, g := range grids {
		if err := w.addSheet(g, x.header(g)); err != nil {
			return err
		}
	}
	zipped, err := book.WriteToBuffer()
	if err != nil {
		return fmt.Errorf("zip the workbook: %w", err)
	}
	if err := sortParts(out, zipped.Bytes()); err != nil {
		return fmt.Errorf("write the workbook: %w", err)
	}
	return nil
}

func (x *export) sheets() []grid {
	if x.options.Sheet {
		return []grid{x.featureGrid()}
	}
	var grids []grid
	for _, kind := range x.kinds {
		grids = append(grids, x.itemGrid([]models.Kind{kind}))
	}
	return grids
}

func newXLSXWriter(book *excelize.File) (*xlsxWriter, error) {
	headingStyle, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err != nil {
		return nil, fmt.Errorf("add the style for headings: %w", err)
	}
	textStyle, err := book.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err != nil {
		return nil, fmt.Errorf("add the style for text: %w", err)
	}
	return &xlsxWriter{book: book, headingStyle: headingStyle, textStyle: textStyle}, nil
}

// sortParts makes a workbook's bytes repeatable; excelize writes streamed sheets in any order.
func sortParts(out io.Writer, data []byte) error {
	unsorted, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	slices.SortFunc(unsorted.File, func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) })
	sorted := zip.NewWriter(out)
	for _, part := range unsorted.File {
		if err := sorted.Copy(part); err != nil {
			return err
		}
	}
	return sorted.Close()
}

func (w *xlsxWriter) addSheet(g grid, header []string) error {
	if _, err := w.book.NewSheet(g.name); err != nil {
		return fmt.Errorf("add the sheet %s: %w", g.name, err)
	}
	sheet, err := w.book.NewStreamWriter(g.name)
	if err != nil {
		return fmt.Errorf("open the sheet %s: %w", g.name, err)
	}
	if err := w.formatColumns(sheet, g); err != nil {
		return fmt.Errorf("format the sheet %s: %w", g.name, err)
	}
	if err := w.writeHeader(sheet, header); err != nil {
		return fmt.Errorf("write the header of the sheet %s: %w", g.name, err)
	}
	if err := writeRows(sheet, g); err != nil {
		return err
	}
	if err := sheet.Flush(); err != nil {
		return fmt.Errorf("finish the sheet %s: %w", g.name, err)
	}
	return nil
}

func (w *xlsxWriter) formatColumns(sheet *excelize.StreamWriter, g grid) error {
	frozenHeader := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := sheet.SetPanes(frozenHeader); err != nil {
		return err
	}
	for i, t := range g.targets {
		column := i + 1
		width := usualWidth
		if t.shape == shapeDocument || t.name == models.FieldDescription {
			width = wideWidth
		}
		if err := sheet.SetColWidth(column, column, width); err != nil {
			return err
		}
		if t.shape == shapeWhole {
			continue
		}
		if err := sheet.SetColStyle(column, column, w.textStyle); err != nil {
			return err
		}
	}
	return nil
}

func (w *xlsxWriter) writeHeader(sheet *excelize.StreamWriter, header []string) error {
	cells := make([]any, len(header))
	for i, heading := range header {
		cells[i] = excelize.Cell{StyleID: w.headingStyle, Value: heading}
	}
	return sheet.SetRow("A1", cells)
}

func writeRows(sheet *excelize.StreamWriter, g grid) error {
	values := make([]any, len(g.headings))
	number := 1 // the header's
	for ref, cells := range g.rows {
		for i, text := range cells {
			if !fitsCell(text) {
				return models.Refuse(models.Invalid,
					"%s: %s is longer than the %s characters that an xlsx cell holds; export as yaml, json or csv",
					ref, g.headings[i], excelize.TotalCellChars)
			}
			values[i] = cellValue(g.targets[i], text)
		}
		number++
		if err := sheet.SetRow("A"+strconv.Itoa(number), values); err != nil {
			return fmt.Errorf("write %s: %w", ref.Message(), err)
		}
	}
	return nil
}

// fitsCell reports whether a cell can hold a text. excelize would silently cut a longer one.
func fitsCell(text string) bool {
	return len(text) <= excelize.TotalCellChars || len(utf16.Encode([]rune(text))) <= excelize.TotalCellChars
}

// cellValue makes ids numbers, so that they sort as such, and everything else text.
func cellValue(t *target, text string) any {
	if text == "" {
		return nil
	}
	if t.shape == shapeWhole {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return n
		}
	}
	return text
}
