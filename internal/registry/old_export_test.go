package registry_test

import (
	"os"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// The first release wrote this export. It masked some of the secrets, and left others in clear.
func TestAnExportWithFewerMasksStillAppliesAndKeepsEverySecret(t *testing.T) {
	s := site.New(t)
	stored := strings.TrimSpace(string(assert.Must(os.ReadFile("testdata/v1-export-with-secrets.stored.txt"))(t)))
	var sources []models.Op
	for i, config := range strings.Split(stored, "\n") {
		value := `{"owner": "", "source_type": 3, "source_config": ` + config + `}`
		sources = append(sources, site.Put(models.Datasource, int64(i+1), value))
	}
	s.Published(sources...)

	data := assert.Must(os.ReadFile("testdata/v1-export-with-secrets.json"))(t)
	export := models.File{Name: "export.json", Data: data}
	imported := assert.Must(s.ImportFiles(t.Context(), s.Owner, []models.File{export}, models.ImportOptions{}))(t)
	assert.Equal(t, imported.Change.Tally, models.Tally{Changed: len(sources) - 1}) // the first has only masks
	s.Shipped(assert.Must(s.Change(t.Context(), s.Owner, imported.Change.ID))(t))
	assert.Equal(t, rows(t, s.DB, "SELECT source_config FROM t_feature_datasource ORDER BY source_id"), stored)
}
