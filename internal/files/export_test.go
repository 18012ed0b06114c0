package files_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestYAMLExportHasOneFieldALine(t *testing.T) {
	got := write(t, sample(), models.ExportOptions{Kind: models.Feature, Scope: models.Scope{Team: "Ads"}})
	want := `exported_from:
  registry: here
  revision: 5
  team: ads

features:
  - feature_id: 7
    name: clicks
    source_id: 12
    feature_config:
      field: clk7
      ttl: 60
    remark: null
    expires: null
    description: ""
    team: ads
    owner: ""
    tags: [hot]
    deprecated: false
    replaced_by: null
`

	assert.Equal(t, got.Name, "features-r5.yaml")
	assert.Equal(t, string(got.Data), want)
}

func TestExportsAreStableAndHoldNoSecret(t *testing.T) {
	for _, format := range models.Formats() {
		t.Run(string(format), func(t *testing.T) {
			first := write(t, sample(), models.ExportOptions{Format: format})
			second := write(t, sample(), models.ExportOptions{Format: format})
			assert.True(t, bytes.Equal(first.Data, second.Data), "two exports differ")

			config := read(t, catalogOf(), plain, first).Ops[0].Value.Get(models.ColSourceConfig)
			assert.Equal(t, config.Object().Get("password").Text(), models.Mask)
		})
	}
}

// awkwardTexts are what spreadsheets, CSV, XML or YAML would each read as something else.
var awkwardTexts = []string{
	// Blanks and nulls.
	"", " ", "u_ ", " u", "NULL", "null", `\N`, "~",
	// Formulas and quotes.
	"=1+1", "+86", "-v2", "@cmd", "＝1", "a;=1+1", "#N/A", "'quoted", `"quoted"`, `""`, `"`,
	// Numbers, dates and truth values.
	"007", "1e5", "1.0", "1.27526E+17", "127525757991925097", "2024-01-02", "1-2", "12:30", "TRUE", "no", "0x1F",
	// The syntax of YAML, CSV and our own cells.
	"<<", "*a", "a: b", "# c", "[]", "a,b", `{"base64":"AA=="}`, "$x",
	// Characters that need escapes.
	"a\r\nb", "a\nb", "a\tb", "\x1b[31m", "\u0085", "\u2028", "\ufeff", "\ufffd", "\uffff", "_x000D_",
	"点击 👩\u200d🔬",
}

func anyText() *rapid.Generator[string] {
	hasNoNUL := func(text string) bool { return !strings.Contains(text, "\x00") }
	return rapid.OneOf(rapid.SampledFrom(awkwardTexts), rapid.StringN(0, 12, -1).Filter(hasNoNUL))
}

var awkwardLiterals = []models.JSON{
	"null", "true", "-0", "1.50", "1E400", "127525757991925097", "123456789012345678901234567890", "{}", "[]",
}

func anyJSON(t *rapid.T, depth int) models.JSON {
	sort := rapid.SampledFrom([]string{"literal", "text", "array", "object"}).Draw(t, "sort")
	switch {
	case sort == "literal":
		return rapid.SampledFrom(awkwardLiterals).Draw(t, "literal")
	case sort == "text", depth == 0:
		return models.Quote(anyText().Draw(t, "text"))
	case sort == "array":
		return models.Array([]models.JSON{anyJSON(t, depth-1), anyJSON(t, depth-1)})
	}
	return models.Object{
		{Key: anyText().Draw(t, "key"), Value: anyJSON(t, depth-1)},
		{Key: anyText().Draw(t, "key"), Value: anyJSON(t, depth-1)},
	}.JSON()
}

// awkwardItems are a feature with a config and a registration, which have one text in each column that takes any.
func awkwardItems(text, config models.JSON, id int64) []*models.Item {
	const (
		feature = `{"feature_id":%d,"source_id":null,"feature_config":%s,"remark":%s,"expires":"2030-01-02",
			"description":%[3]s,"deprecated":true,"replaced_by":3,"tags":["-a","007"]}`
		registration = `{"register_id":%d,"feature_id":0,"register_type":1,"key_type":2,
			"key_prefix":%s,"key_suffix":%[2]s,"map_func":%[2]s,"register_config":%[2]s,"scene":%[2]s}`
	)
	return []*models.Item{
		item(models.Feature, fmt.Sprintf(feature, id, config, text)),
		item(models.Registration, fmt.Sprintf(registration, id, text)),
	}
}

// roundTrip imports an export in each format into its own catalog, and as new items into an empty one.
// It returns what does not come back the same, so that rapid can fail its own test and shrink the input.
func roundTrip(t *testing.T, items []*models.Item) error {
	catalog := catalogOf(items...)
	for _, format := range models.Formats() {
		exported := write(t, catalog, models.ExportOptions{Format: format})
		if changes := effect(catalog, read(t, catalog, pruning, exported)); changes != "" {
			return fmt.Errorf("%s of %s changes it: %s", format, items[0].AppendJSON(nil), changes)
		}
		for i, op := range read(t, catalogOf(), plain, exported).Ops {
			table := catalog.Schema.Table(op.Kind)
			want := items[i].Masked()
			got, problems := table.Patch(table.NewItem(want.ID, models.Meta{}), want, op.Value)
			if problems != nil || len(got.Row) != len(want.Row) || !table.SameItem(got, want) {
				return fmt.Errorf("%s makes %s of %s: %v", format, got.AppendJSON(nil), want.AppendJSON(nil), problems)
			}
		}
	}
	return nil
}

func TestAwkwardValuesRoundTrip(t *testing.T) {
	assert.NoError(t, roundTrip(t, awkwardItems("null", "null", -1)))
	assert.NoError(t, roundTrip(t, awkwardItems(`"x"`, `{"a":1,"a":2}`, 127525757991925097)))
	broken := item(models.Feature,
		`{"feature_id":1,"source_id":1,"feature_config":"{'a':1}","remark":{"base64":"/w=="},"expires":null}`)
	assert.NoError(t, roundTrip(t, []*models.Item{broken}))
	for _, text := range awkwardTexts {
		config := models.Object{{Key: text, Value: models.Quote(text)}}.JSON()
		assert.NoError(t, roundTrip(t, awkwardItems(models.Quote(text), config, 1)))
	}
}

func TestAnyValueRoundTrips(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		config := models.Object{{Key: "any", Value: anyJSON(rt, 3)}}.JSON()
		text := models.Quote(anyText().Draw(rt, "text"))
		id := rapid.Int64().Draw(rt, "id")
		if err := roundTrip(t, awkwardItems(text, config, id)); err != nil {
			rt.Fatal(err)
		}
	})
}

func TestNoExportedCellIsAFormula(t *testing.T) {
	var items []*models.Item
	for i, text := range awkwardTexts {
		items = append(items, awkwardItems(models.Quote(text), "null", int64(i))...)
	}
	asCSV := write(t, catalogOf(items...), models.ExportOptions{Format: models.CSV}).Data
	csvRows := assert.Must(csv.NewReader(bytes.NewReader(asCSV)).ReadAll())(t)
	assert.Len(t, csvRows, len(items)+1)
	assert.NotContains(t, string(asCSV), ";=")

	asXLSX := write(t, catalogOf(items...), models.ExportOptions{Format: models.XLSX}).Data
	book := assert.Must(excelize.OpenReader(bytes.NewReader(asXLSX)))(t)
	sheetRows := assert.Must(book.GetRows("registrations"))(t)
	assert.Len(t, sheetRows, len(awkwardTexts)+1)

	for _, row := range append(csvRows, sheetRows...) {
		for _, cell := range row {
			assert.True(t, strings.IndexAny(cell, "=+-@＝\t\r ") != 0, "the cell %q would run", cell)
		}
	}
}

func TestXLSXRefusesWhatACellCannotHold(t *testing.T) {
	config := models.Object{{Key: "a", Value: models.Quote(strings.Repeat("x", 40_000))}}.JSON()
	catalog := catalogOf(awkwardItems(`"x"`, config, 4)...)
	_, err := files.Write(io.Discard, catalog, models.ExportOptions{Format: models.XLSX})
	assert.ErrorContains(t, err, "feature 4: feature_config is longer")
}

func TestFeatureSheetRoundTripsAndEditsBothItems(t *testing.T) {
	catalog := sample(
		item(models.Registration, `{"register_id":10,"feature_id":7,"register_type":0,"key_type":2,
			"key_prefix":null,"key_suffix":"","map_func":"double","register_config":{},"scene":"push"}`),
		item(models.Feature, `{"feature_id":8,"source_id":12,"feature_config":{"field":2},
			"remark":"","expires":null}`))
	assertEffect(t, catalog, plain, write(t, catalog, models.ExportOptions{Sheet: true}))
	sheet := write(t, catalog, models.ExportOptions{Sheet: true, Format: models.CSV})
	assertEffect(t, catalog, plain, edited(t, edited(t, sheet, ",12,2,", ",12,3,"), "u_,", "user_,"),
		`set feature 8 feature_config.field="3"`, `set registration 9 key_prefix="user_"`)
}

func TestAFilledTemplateImports(t *testing.T) {
	template := write(t, sample(), models.ExportOptions{Template: true, Sheet: true, Format: models.CSV})
	filled := file(template.Name, string(template.Data)+",views,12,pv7,,uid,u_,,double\n")
	assertEffect(t, sample(), plain, filled,
		`add feature $row-1 {"feature_config":{"field":"pv7"},"name":"views","source_id":12}`,
		`add registration  {"feature_id":"$row-1","key_prefix":"u_","key_type":1,"map_func":"double"}`)
}
