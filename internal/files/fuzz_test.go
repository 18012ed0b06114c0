package files_test

import (
	"archive/zip"
	"bytes"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// fuzz checks that any content gives valid ops or a finding, and never both.
func fuzz(f *testing.F, format models.Format, seeds ...string) {
	f.Add(write(f, sample(), models.ExportOptions{Format: format}).Data)
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	catalog := sample()
	f.Fuzz(func(t *testing.T, data []byte) {
		input := models.File{Name: "a." + string(format), Data: data}
		imported, err := files.Read([]models.File{input}, catalog, pruning, anyMemory)
		if err != nil {
			assert.Refused(t, err, models.TooLarge)
			return
		}
		assert.True(t, !imported.Failed() || imported.Ops == nil, "ops beside an error: %s", findings(imported))
		for i, op := range imported.Ops {
			assert.Must(models.ParseJSON(string(op.Value.JSON())))(t)
			if op.Action == models.Put {
				place := imported.Locate(models.Problem{Path: models.OpPath(i, "")}).Place
				assert.True(t, place.Row != 0 || place.Line != 0, "op %d has no place", i)
			}
		}
	})
}

func FuzzYAML(f *testing.F) {
	fuzz(f, models.YAML, `x-a: &a {key_type: uid}
registrations:
- {<<: [*a], feature_id: $f}
---
features: [{feature_id: $f, tags: [1]}]`)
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
	f.Add(`<row r="1"><c r="A1" t="s"><v>0</v></c><c t="inlineStr"><is><t>name</t></is></c></row>
		<row><c s="0"><f/><v>1</v></c><c t="b"><v>1</v></c></row>
		<row><c><v>2</v></c></row><mergeCell ref="B2:B3"/>`)
	base := workbook(f, nil, []any{"feature_id"})
	f.Fuzz(func(t *testing.T, sheet string) {
		imported, err := files.Read([]models.File{withSheet(t, base, sheet)}, sample(), plain, anyMemory)
		if err != nil {
			return
		}
		hasOps := imported.Ops != nil
		assert.True(t, hasOps != imported.Failed(), "%d ops, and %s", len(imported.Ops), findings(imported))
	})
}

// withSheet returns a workbook with other XML for its first sheet.
func withSheet(t *testing.T, book models.File, sheet string) models.File {
	parts := assert.Must(zip.NewReader(bytes.NewReader(book.Data), int64(len(book.Data))))(t)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range parts.File {
		if !strings.HasSuffix(part.Name, "sheet1.xml") {
			assert.NoError(t, archive.Copy(part))
			continue
		}
		content := assert.Must(archive.CreateHeader(&zip.FileHeader{Name: part.Name}))(t)
		assert.Must(content.Write([]byte(sheet)))(t)
	}
	assert.NoError(t, archive.Close())
	return file(book.Name, out.String())
}
