package files_test

import (
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestPandasIndexColumnIsIgnored(t *testing.T) {
	assertEffect(t, sample(), plain, file("a.csv", ","+cleanHeader+"0,"+cleanRow), wanted...)
	assertEffect(t, sample(), plain, workbook(t, nil, []any{nil, "feature_id", "owner"}, []any{0, 7, "me"}),
		`set feature 7 owner="me"`)
	assertEffect(t, sample(), plain, file("a.csv", ",feature_id,owner\nclicks,7,me"),
		"error: a.csv, row 2, column A: this cell is under no heading; "+
			"give its column one, or put quotes around a value that holds the separator")
}

func TestAByteOrderMarkGivesTheEncoding(t *testing.T) {
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		text := assert.Must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(cleanCSV))(t)
		assertEffect(t, sample(), plain, file("a.csv", text), wanted...)
	}
	assertEffect(t, sample(), models.ImportOptions{Encoding: "gb18030"}, file("a.csv", "\ufeff"+cleanCSV), wanted...)
}

func TestAMarkdownFenceIsNamedAsTheCause(t *testing.T) {
	for name, text := range map[string]string{"a.csv": cleanCSV, "a.json": "{}\n", "a.yaml": "features: []\n"} {
		got := findings(read(t, sample(), plain, file(name, "Here it is:\n\n```\n"+text+"```\nAnything else?")))
		assert.Contains(t, got, "remove the Markdown fence")
		assert.NotContains(t, got, "\n")
	}
}

func TestAWholeNumberThatPandasWroteAsAFloatIsNotTakenForText(t *testing.T) {
	for want, input := range map[string]models.File{
		"field is 3.0, which may": file("a.csv", "feature_id,field\n7,3.0"),
		"may stand for 12":        workbook(t, nil, []any{"register_id", "prefix"}, []any{9, "12.0"}),
		"e+17, a number whose":    file("a.csv", "feature_id,field\n7,1.2752575799192509e+17"),
		"992.0, a number whose":   file("a.csv", "feature_id,owner\n9007199254740992.0,me"),
	} {
		assert.Contains(t, findings(read(t, sample(), plain, input)), want)
	}
	const quoted = `feature_id,field,description,deprecated
7.0,"""3.0""",2.0,1.0`
	assertEffect(t, sample(), plain, file("a.csv", quoted),
		`set feature 7 feature_config.field="3.0"`, `set feature 7 description="2.0"`, "set feature 7 deprecated=true")
}

func TestAFormulasPlaceholderIsNotItsResult(t *testing.T) {
	prefixFrom := func(formula string, recalculates bool) string {
		base := workbook(t, func(book *excelize.File) {
			assert.NoError(t, book.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: &recalculates}))
		})
		sheet := `<row><c t="str"><v>register_id</v></c><c t="str"><v>prefix</v></c></row>` +
			`<row><c><v>9</v></c>` + formula + `</row>`
		return effect(sample(), read(t, sample(), plain, withSheet(t, base, sheet)))
	}
	const zero = `<c><f>A1</f><v>0</v></c>` // as xlsxwriter saves every formula
	assert.Contains(t, prefixFrom(zero, true), "a formula without a result")
	assert.Contains(t, prefixFrom(`<c t="str"><f>A1</f><v></v></c>`, true), "a formula without a result")
	assert.Equal(t, prefixFrom(`<c t="str"><f>A1</f><v>v_</v></c>`, true), `set registration 9 key_prefix="v_"`)
	assert.Equal(t, prefixFrom(zero, false), `set registration 9 key_prefix="0"`)
}

func TestACellIsReadAsItsFormatShowsItOrRefused(t *testing.T) {
	const refused = "has a number format"
	for _, c := range []struct {
		heading, format string
		value           any
		want            string
	}{
		{heading: "prefix", format: "000", value: 7, want: `key_prefix="007"`},
		{heading: "prefix", format: "0_);[Red](0)", value: 7, want: `key_prefix="7"`},
		{heading: "prefix", format: "#,##0", value: 7, want: `key_prefix="7"`},
		{heading: "prefix", format: "@", value: 3.0, want: `key_prefix="3"`},
		{heading: "prefix", format: "0.00", value: "v_", want: `key_prefix="v_"`},
		{heading: "prefix", format: "General", value: true, want: `key_prefix="TRUE"`},
		{heading: "prefix", format: "0.0", value: 3, want: refused},
		{heading: "prefix", format: "0", value: 2.5, want: refused},
		{heading: "prefix", format: "#,##0", value: 1234, want: refused},
		{heading: "prefix", format: "0%", value: 0.5, want: refused},
		{heading: "prefix", format: `"u"0`, value: 8, want: refused},
		{heading: "prefix", format: `"u_"@`, value: "x", want: refused},
		{heading: "prefix", format: ";;;", value: "x", want: refused},
		{heading: "feature_id", format: "#,##0.00", value: 100231, want: "feature_id=100231"},
		{heading: "feature_id", format: `"100"000`, value: 231, want: refused},
		{heading: "feature_id", format: "0,", value: 8000, want: refused},
	} {
		applyFormat := func(book *excelize.File) {
			style := assert.Must(book.NewStyle(&excelize.Style{CustomNumFmt: &c.format}))(t)
			assert.NoError(t, book.SetCellStyle("Sheet1", "B2", "B2", style))
		}
		book := workbook(t, applyFormat, []any{"register_id", c.heading}, []any{9, c.value})
		got := effect(sample(), read(t, sample(), plain, book))
		assert.True(t, strings.Contains(got, c.want), "%v as %s gives %s", c.value, c.format, got)
	}
}

func TestHiddenRowsAreReadWithAWarning(t *testing.T) {
	hide := func(book *excelize.File) { assert.NoError(t, book.SetRowVisible("Sheet1", 2, false)) }
	imported := read(t, sample(), plain, workbook(t, hide, []any{"feature_id", "owner"}, []any{7, "me"}))
	assert.Equal(t, effect(sample(), imported), `set feature 7 owner="me"`)
	assert.Contains(t, findings(imported), "these rows are hidden, and are read like the others: 2")
}

func TestFeatureSheetHoldsTheSitesColumnsAndEveryRegistration(t *testing.T) {
	const registration = `"key_type":1,"key_prefix":"","key_suffix":"","register_config":null,"scene":"feed"`
	catalog := sample(
		item(models.Feature, `{"feature_id":8,"source_id":12,"feature_config":{"field":"pv"},
			"remark":"of the feature","expires":null}`),
		item(models.Registration, `{"register_id":10,"feature_id":8,"register_type":0,"map_func":"long",
			"remark":"of the registration",`+registration+`}`),
		item(models.Registration, `{"register_id":11,"feature_id":0,"register_type":1,"map_func":"hour",
			"name":"hour_of_day","remark":null,`+registration+`}`),
		item(models.Registration, `{"register_id":12,"feature_id":404,"register_type":0,"map_func":"orphan",
			"remark":null,`+registration+`}`))
	columns := &catalog.Schema[models.Registration.Index()].Columns
	*columns = append(*columns, models.Column{Name: "remark", Type: models.ColumnText, Nullable: true})

	assertEffect(t, catalog, plain, write(t, catalog, models.ExportOptions{Sheet: true}))
	sheet := write(t, catalog, models.ExportOptions{Sheet: true, Format: models.CSV})
	for _, word := range []string{"of the feature", "of the registration", "feed", "hour_of_day", "orphan"} {
		sheet = edited(t, sheet, word, "new "+word)
	}
	assertEffect(t, catalog, plain, sheet,
		`set feature 8 remark="new of the feature"`,
		`set registration 9 scene="new feed"`,
		`set registration 10 remark="new of the registration"`,
		`set registration 11 name="new hour_of_day"`,
		`set registration 12 map_func="new orphan"`)
}
