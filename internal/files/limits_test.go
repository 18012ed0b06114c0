package files_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/testkit/assert"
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
	assert.Must(archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: size}))(t)
	assert.NoError(t, archive.Close())
	return out.String()
}

func TestEachLimitIsNamedWhenPassed(t *testing.T) {
	manyItems := `{"features":[` + strings.Repeat("{},", models.MaxOps) + "{}]}"
	deepConfig := "features: [{feature_config: " + strings.Repeat("[", 99) + strings.Repeat("]", 99) + "}]"
	for want, inputs := range map[string][]models.File{
		"up to 10000 files":               make([]models.File, files.MaxFiles+1),
		"up to 128 MiB":                   {{Data: make([]byte, files.MaxBytes+1)}},
		"up to 512 MiB once unzipped":     {file("a.xlsx", zipClaiming(t, 1<<40))},
		"up to 250000 items":              {file("a.json", manyItems)},
		"up to 1000 columns":              {file("a.csv", "feature_id,name"+strings.Repeat(",x", 1000))},
		"up to 8000000 cells or values":   {file("a.yaml", "["+strings.Repeat(",", 5_000_000))},
		"counting each use of a YAML":     {file("a.yaml", doubling("{a: 1}", "{<<: [*a%[2]d, *a%[2]d]}"))},
		"with its YAML aliases written":   {file("a.yaml", doubling("[a]", "[*a%[2]d, *a%[2]d]"))},
		"nested more than 32 levels":      {file("a.yaml", deepConfig)},
		"stopped after 1000 problems":     {file("a.csv", "feature_id,name\n"+strings.Repeat("x,y\n", 5000))},
		"a line of CSV can have up to 2 ": {file("a.csv", strings.Repeat(",", 3<<20))},
	} {
		t.Run(want, func(t *testing.T) {
			imported, err := files.Read(inputs, sample(), plain, anyMemory)
			if err != nil {
				assert.ErrorContains(t, err, want)
			} else {
				assert.Contains(t, findings(imported), want)
			}
		})
	}
}
