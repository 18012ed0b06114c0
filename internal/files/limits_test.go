package files_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/models"
)

// doubling defines 30 anchors, each of which uses the one before it twice.
func doubling(first, next string) string {
	text := []byte("x-0: &a0 " + first + "\n")
	for i := 1; i < 30; i++ {
		text = fmt.Appendf(text, "x-%d: &a%[1]d "+next+"\n", i, i-1)
	}
	return string(text) + "features: [{feature_config: *a29}]"
}

func zipClaiming(t *testing.T, size uint64) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	if _, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: size}); err != nil {
		t.Fatal(err)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEachLimitIsNamedWhenPassed(t *testing.T) {
	for want, inputs := range map[string][]models.File{
		"up to 10000 files":               make([]models.File, files.MaxFiles+1),
		"up to 128 MiB":                   {{Data: make([]byte, files.MaxBytes+1)}},
		"up to 512 MiB once unzipped":     {file("a.xlsx", zipClaiming(t, 1<<40))},
		"up to 250000 items":              {file("a.json", `{"features":[`+strings.Repeat("{},", models.MaxOps)+"{}]}")},
		"up to 1000 columns":              {file("a.csv", "feature_id,name"+strings.Repeat(",x", 1000))},
		"up to 8000000 cells or values":   {file("a.yaml", "["+strings.Repeat(",", 5_000_000))},
		"counting each use of a YAML":     {file("a.yaml", doubling("{a: 1}", "{<<: [*a%[2]d, *a%[2]d]}"))},
		"with its YAML aliases written":   {file("a.yaml", doubling("[a]", "[*a%[2]d, *a%[2]d]"))},
		"nested more than 32 levels":      {file("a.yaml", "features: [{feature_config: "+strings.Repeat("[", 99)+strings.Repeat("]", 99)+"}]")},
		"stopped after 1000 problems":     {file("a.csv", "feature_id,name\n"+strings.Repeat("x,y\n", 5000))},
		"a line of CSV can have up to 2 ": {file("a.csv", strings.Repeat(",", 3<<20))},
	} {
		t.Run(want, func(t *testing.T) {
			imported, err := files.Read(inputs, sample(), models.ImportOptions{}, anyMemory)
			got := fmt.Sprint(err)
			if err == nil {
				got = findings(imported)
			}
			if !strings.Contains(got, want) {
				t.Errorf("got %.300s", got)
			}
		})
	}
}

// fuzz checks that any content gives valid ops or a finding, and never both.
func fuzz(f *testing.F, format models.Format, seeds ...string) {
	f.Add(write(f, sample(), models.ExportOptions{Format: format}).Data)
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	catalog := sample()
	f.Fuzz(func(t *testing.T, data []byte) {
		imported, err := files.Read([]models.File{{Name: "a." + string(format), Data: data}}, catalog, models.ImportOptions{Prune: true}, anyMemory)
		if err != nil {
			if models.CodeOf(err) != models.TooLarge {
				t.Fatal(err)
			}
			return
		}
		if imported.Failed() && imported.Ops != nil {
			t.Fatal("ops beside an error:", findings(imported))
		}
		for i, op := range imported.Ops {
			if _, err := models.ParseJSON(string(op.Value.JSON())); err != nil {
				t.Fatalf("%s: %v", op.Value.JSON(), err)
			}
			if place := imported.Locate(models.Problem{Path: models.OpPath(i, "")}).Place; op.Action == models.Put && place.Row+place.Line == 0 {
				t.Fatalf("op %d has no place", i)
			}
		}
	})
}

func FuzzYAML(f *testing.F) {
	fuzz(f, models.YAML, "x-a: &a {key_type: uid}\nregistrations:\n- {<<: [*a], feature_id: $f}\n---\nfeatures: [{feature_id: $f, tags: [1]}]")
}

func FuzzJSON(f *testing.F) {
	fuzz(f, models.JSONFile, `{"features":[{"source_id":12,"feature_config":"{\"field\":1}"}]}`)
}

func FuzzCSV(f *testing.F) {
	fuzz(f, models.CSV, cleanCSV, "数据源;字段;前缀;limit;feature_config\n12;a;u_;3;{}\n12;a;NULL\n")
}

func FuzzXLSX(f *testing.F) {
	fuzz(f, models.XLSX, string(workbook(f, nil, []any{"feature_id", "name"}, []any{1, "a"}).Data))
}

// FuzzWorksheet reaches the XML reader, which zip's checksums keep FuzzXLSX away from.
func FuzzWorksheet(f *testing.F) {
	f.Add(`<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>name</t></is></c></row><row><c s="0"><f/><v>1</v></c><c t="b"><v>1</v></c></row><row><c><v>2</v></c></row><mergeCell ref="B2:B3"/>`)
	base := workbook(f, nil, []any{"feature_id"}).Data
	parts, err := zip.NewReader(bytes.NewReader(base), int64(len(base)))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, sheet string) {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		for _, part := range parts.File {
			if !strings.HasSuffix(part.Name, "sheet1.xml") {
				_ = archive.Copy(part)
			} else if content, err := archive.CreateHeader(&zip.FileHeader{Name: part.Name}); err == nil {
				_, _ = content.Write([]byte(sheet))
			}
		}
		if err := archive.Close(); err != nil {
			t.Fatal(err)
		}
		if imported, err := files.Read([]models.File{file("a.xlsx", out.String())}, sample(), models.ImportOptions{}, anyMemory); err == nil && imported.Failed() == (imported.Ops != nil) {
			t.Fatalf("%d ops, and %s", len(imported.Ops), findings(imported))
		}
	})
}
