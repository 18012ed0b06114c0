package files

import (
	"archive/zip"
	"bytes"
	"errors"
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

// xlsxWriter adds the sheets of one workbook.
type xlsxWriter struct {
	book                    *excelize.File
	headingStyle, textStyle int
}

func (x *export) writeXLSX(out io.Writer) error {
	grids := []grid{x.featureGrid()}
	if !x.options.Sheet {
		grids = nil
		for _, kind := range x.kinds {
			grids = append(grids, x.itemGrid([]models.Kind{kind}))
		}
	}
	w := &xlsxWriter{book: excelize.NewFile()}
	defer w.book.Close()
	var headingErr, textErr error
	w.headingStyle, headingErr = w.book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	w.textStyle, textErr = w.book.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err := errors.Join(headingErr, textErr, w.book.SetSheetName(w.book.GetSheetName(0), grids[0].name)); err != nil {
		return err
	}
	for _, g := range grids {
		if err := w.addSheet(g, x.header(g)); err != nil {
			return err
		}
	}
	workbook, err := w.book.WriteToBuffer()
	if err != nil {
		return err
	}
	return sortParts(out, workbook.Bytes())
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
		return err
	}
	sheet, err := w.book.NewStreamWriter(g.name)
	if err != nil {
		return err
	}
	if err := w.startSheet(sheet, g, header); err != nil {
		return err
	}
	number, values := 1, make([]any, len(g.headings))
	for ref, cells := range g.rows {
		for i, text := range cells {
			// excelize would cut a longer text without a word.
			if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
				return models.Refuse(models.Invalid, "%s: %s is longer than the %s characters that an xlsx cell holds; export as yaml, json or csv", ref, g.headings[i], excelize.TotalCellChars)
			}
			values[i] = cellValue(g.targets[i], text)
		}
		number++
		if err := sheet.SetRow("A"+strconv.Itoa(number), values); err != nil {
			return err
		}
	}
	return sheet.Flush()
}

func (w *xlsxWriter) startSheet(sheet *excelize.StreamWriter, g grid, header []string) error {
	errs := []error{sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})}
	for i, t := range g.targets {
		width := 16.0
		if t.shape == shapeDocument || t.name == models.FieldDescription {
			width = 44
		}
		errs = append(errs, sheet.SetColWidth(i+1, i+1, width))
		if t.shape != shapeWhole {
			errs = append(errs, sheet.SetColStyle(i+1, i+1, w.textStyle))
		}
	}
	headings := make([]any, len(header))
	for i, heading := range header {
		headings[i] = excelize.Cell{StyleID: w.headingStyle, Value: heading}
	}
	return errors.Join(append(errs, sheet.SetRow("A1", headings))...)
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
