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
	if string(got.Data) != want || got.Name != "features-r5.yaml" {
		t.Errorf("%s:\n%s", got.Name, got.Data)
	}
}

func TestExportsAreStableAndHoldNoSecret(t *testing.T) {
	for _, format := range formats {
		first := write(t, sample(), models.ExportOptions{Format: format})
		if second := write(t, sample(), models.ExportOptions{Format: format}); !bytes.Equal(first.Data, second.Data) {
			t.Errorf("two %s exports differ", format)
		}
		config := read(t, catalogOf(), models.ImportOptions{}, first).Ops[0].Value.Get(models.ColSourceConfig)
		if got := config.Object().Get("password").Text(); got != models.Mask {
			t.Errorf("%s holds the password %q", format, got)
		}
	}
}

// awkwardTexts are what spreadsheets, CSV, XML or YAML would each read as something else.
var awkwardTexts = []string{
	"", " ", "u_ ", " u", "NULL", "null", `\N`, "~", "=1+1", "+86", "-v2", "@cmd", "＝1", "a;=1+1", "'quoted", `"quoted"`, `""`,
	"007", "1e5", "1.0", "1.27526E+17", "127525757991925097", "2024-01-02", "1-2", "12:30", "TRUE", "no", "0x1F", "<<", "*a", "a: b", "# c", "#N/A",
	"a\r\nb", "a\nb", "a\tb", "\x1b[31m", "\u0085", "\u2028", "\ufeff", "\ufffd", "\uffff", "_x000D_", "点击 👩‍🔬", `{"base64":"AA=="}`, "$x", "[]", "a,b",
}

func anyText() *rapid.Generator[string] {
	return rapid.OneOf(rapid.SampledFrom(awkwardTexts), rapid.StringN(0, 12, -1).Filter(func(s string) bool { return !strings.Contains(s, "\x00") }))
}

func anyJSON(t *rapid.T, depth int) models.JSON {
	switch choice := rapid.IntRange(0, 3).Draw(t, "sort"); {
	case choice == 0:
		return rapid.SampledFrom([]models.JSON{"null", "true", "-0", "1.50", "1E400", "127525757991925097", "123456789012345678901234567890", "{}", "[]"}).Draw(t, "literal")
	case choice == 1 || depth == 0:
		return models.Quote(anyText().Draw(t, "text"))
	case choice == 2:
		return models.Array([]models.JSON{anyJSON(t, depth-1), anyJSON(t, depth-1)})
	}
	return models.Object{{Key: anyText().Draw(t, "key"), Value: anyJSON(t, depth-1)}, {Key: anyText().Draw(t, "key"), Value: anyJSON(t, depth-1)}}.JSON()
}

func awkwardItems(text models.JSON, config models.JSON, id int64) []*models.Item {
	return []*models.Item{
		item(models.Feature, fmt.Sprintf(`{"feature_id":%d,"source_id":null,"feature_config":%s,"remark":%s,"expires":"2030-01-02","description":%[3]s,"deprecated":true,"replaced_by":3,"tags":["-a","007"]}`, id, config, text)),
		item(models.Registration, fmt.Sprintf(`{"register_id":%d,"feature_id":0,"register_type":1,"key_type":2,"key_prefix":%s,"key_suffix":%[2]s,"map_func":%[2]s,"register_config":%[2]s,"scene":%[2]s}`, id, text)),
	}
}

// expectRoundTrip checks an export against its own catalog, and as new items in an empty one.
func expectRoundTrip(t *testing.T, fail func(string, ...any), items []*models.Item) {
	catalog := catalogOf(items...)
	for _, format := range formats {
		exported := write(t, catalog, models.ExportOptions{Format: format})
		if got := effect(catalog, read(t, catalog, models.ImportOptions{Prune: true}, exported)); got != "" {
			fail("%s of %s changes it: %s", format, items[0].AppendJSON(nil), got)
			continue
		}
		for i, op := range read(t, catalogOf(), models.ImportOptions{}, exported).Ops {
			table, want := catalog.Schema.Table(op.Kind), items[i].Masked()
			blank := table.NewItem(want.ID, models.Meta{})
			got, problems := table.Patch(blank, want, op.Value)
			if problems != nil || len(got.Row) != len(want.Row) || !table.SameItem(got, want) {
				fail("%s makes %s of %s: %v", format, got.AppendJSON(nil), want.AppendJSON(nil), problems)
			}
		}
	}
}

func TestAwkwardValuesRoundTrip(t *testing.T) {
	expectRoundTrip(t, t.Errorf, awkwardItems("null", "null", -1))
	expectRoundTrip(t, t.Errorf, awkwardItems(`"x"`, `{"a":1,"a":2}`, 127525757991925097))
	expectRoundTrip(t, t.Errorf, []*models.Item{item(models.Feature, `{"feature_id":1,"source_id":1,"feature_config":"{'a':1}","remark":{"base64":"/w=="},"expires":null}`)})
	for _, text := range awkwardTexts {
		expectRoundTrip(t, t.Errorf, awkwardItems(models.Quote(text), models.Object{{Key: text, Value: models.Quote(text)}}.JSON(), 1))
	}
}

func TestAnyValueRoundTrips(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		config := models.Object{{Key: "any", Value: anyJSON(rt, 3)}}.JSON()
		expectRoundTrip(t, rt.Fatalf, awkwardItems(models.Quote(anyText().Draw(rt, "text")), config, rapid.Int64().Draw(rt, "id")))
	})
}

func TestNoExportedCellIsAFormula(t *testing.T) {
	var items []*models.Item
	for i, text := range awkwardTexts {
		items = append(items, awkwardItems(models.Quote(text), "null", int64(i))...)
	}
	text := write(t, catalogOf(items...), models.ExportOptions{Format: models.CSV}).Data
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) != len(items)+1 || bytes.Contains(text, []byte(";=")) {
		t.Fatalf("%d rows, %v:\n%s", len(rows), err, text)
	}
	book, err := excelize.OpenReader(bytes.NewReader(write(t, catalogOf(items...), models.ExportOptions{Format: models.XLSX}).Data))
	if err != nil {
		t.Fatal(err)
	}
	inBook, err := book.GetRows("registrations")
	if err != nil || len(inBook) != len(awkwardTexts)+1 {
		t.Fatalf("%d rows, %v", len(inBook), err)
	}
	for _, row := range append(rows, inBook...) {
		for _, cell := range row {
			if strings.IndexAny(cell, "=+-@＝\t\r ") == 0 {
				t.Errorf("the cell %q would run", cell)
			}
		}
	}
}

func TestXLSXRefusesWhatACellCannotHold(t *testing.T) {
	long := awkwardItems(`"x"`, models.Object{{Key: "a", Value: models.Quote(strings.Repeat("x", 40_000))}}.JSON(), 4)
	_, err := files.Write(io.Discard, catalogOf(long...), models.ExportOptions{Format: models.XLSX})
	if err == nil || !strings.Contains(err.Error(), "feature 4: feature_config is longer") {
		t.Error(err)
	}
}

func TestFeatureSheetRoundTripsAndEditsBothItems(t *testing.T) {
	catalog := sample(
		item(models.Registration, `{"register_id":10,"feature_id":7,"register_type":0,"key_type":2,"key_prefix":null,"key_suffix":"","map_func":"double","register_config":{},"scene":"push"}`),
		item(models.Feature, `{"feature_id":8,"source_id":12,"feature_config":{"field":2},"remark":"","expires":null}`))
	expectEffect(t, catalog, models.ImportOptions{}, write(t, catalog, models.ExportOptions{Sheet: true}))
	sheet := write(t, catalog, models.ExportOptions{Sheet: true, Format: models.CSV})
	expectEffect(t, catalog, models.ImportOptions{}, edited(t, edited(t, sheet, ",12,2,", ",12,3,"), "u_,", "user_,"),
		`set feature 8 feature_config.field="3"`, `set registration 9 key_prefix="user_"`)
}

func TestAFilledTemplateImports(t *testing.T) {
	template := write(t, sample(), models.ExportOptions{Template: true, Sheet: true, Format: models.CSV})
	expectEffect(t, sample(), models.ImportOptions{}, file(template.Name, string(template.Data)+",views,12,pv7,,uid,u_,,double\n"),
		`add feature $row-1 {"feature_config":{"field":"pv7"},"name":"views","source_id":12}`,
		`add registration  {"feature_id":"$row-1","key_prefix":"u_","key_type":1,"map_func":"double"}`)
}
