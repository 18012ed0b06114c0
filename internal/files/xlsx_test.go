package files_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// workbook saves rows as a spreadsheet program does, with shared strings and typed cells.
// finish, which may be nil, edits it before that.
func workbook(t testing.TB, finish func(*excelize.File), rows ...[]any) models.File {
	t.Helper()
	book := excelize.NewFile()
	defer book.Close()
	for i, row := range rows {
		assert.NoError(t, book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row))
	}
	if finish != nil {
		finish(book)
	}
	return file("a.xlsx", assert.Must(book.WriteToBuffer())(t).String())
}

func TestAWorkbookWithATitleRichTextAndNotesReadsLikeACleanOne(t *testing.T) {
	decorate := func(book *excelize.File) {
		assert.Must(book.NewSheet("notes"))(t)
		assert.NoError(t, book.SetCellStr("notes", "A1", "ask ops"))
		partlyBold := []excelize.RichTextRun{{Text: "浏", Font: &excelize.Font{Bold: true}}, {Text: "览"}}
		assert.NoError(t, book.SetCellRichText("Sheet1", "C5", partlyBold))
	}
	decorated := workbook(t, decorate,
		[]any{"Features"},
		nil,
		[]any{nil, "特征ID", "name", "source id", "field", "register_id", "key type", "prefix", "suffix", "map_func"},
		nil,
		[]any{nil, 100231.0, nil, "12", "pv7", 500231, "uid", "u_", nil, "double"})
	assertEffect(t, sample(), plain, decorated, wanted...)
}

func TestTypedAndMergedCellsGiveWhatTheyShow(t *testing.T) {
	merge := func(book *excelize.File) { assert.NoError(t, book.MergeCell("Sheet1", "B2", "B3")) }
	assertEffect(t, sample(), plain, workbook(t, merge,
		[]any{"feature_id", "source_id", "expires", "deprecated"},
		[]any{1, 12, time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)},
		[]any{2, nil, nil, true}),
		`add feature 1 {"expires":"2030-01-02","source_id":12}`, `add feature 2 {"deprecated":true,"source_id":12}`)
}

func TestCellsThatASpreadsheetHasAlteredAreRefused(t *testing.T) {
	formula := func(book *excelize.File) { assert.NoError(t, book.SetCellFormula("Sheet1", "A4", "A2+1")) }
	got := findings(read(t, sample(), plain, workbook(t, formula,
		[]any{"feature_id", "field"},
		[]any{127525757991925097.0, "a"},
		[]any{2, time.Date(2030, 1, 2, 0, 0, 0, 0, time.UTC)},
		[]any{nil, "c"})))
	assert.Contains(t, got,
		"a.xlsx, sheet Sheet1, row 2, column feature_id: feature_id is 127525757991925000, a number whose last digits",
		"row 3, column field: a spreadsheet has turned field into the date 2030-01-02",
		"row 4, column feature_id: feature_id is =…, a formula without a result")
}
