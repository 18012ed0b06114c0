package files_test

import (
	"bytes"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// Hand-edited tables have no names, and hold duplicates, broken JSON and references to nothing.
func TestAdoptedTablesMatchThemselvesHereAndInAnotherRegistry(t *testing.T) {
	test, _ := site.Legacy(t)
	production, _ := site.Legacy(t)
	for _, options := range []models.ExportOptions{
		{Format: models.YAML},
		{Format: models.CSV},
		{Format: models.CSV, Sheet: true},
		{Format: models.XLSX, Sheet: true},
	} {
		var out bytes.Buffer
		name := assert.Must(test.ExportList(t.Context(), test.Viewer, options, catalog.Query{}, &out))(t)
		assertPlan(t, test, file(name, out.String()))
		assertPlan(t, production, file(name, out.String()))
	}
}
