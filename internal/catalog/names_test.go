package catalog_test

import (
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func namedSource(id int64, name string) *models.Item {
	row := models.Row{
		{Column: models.ColSourceID, Value: models.Int(id)},
		{Column: models.ColSourceType, Value: models.Int(models.SourceRedis)},
		{Column: models.ColSourceConfig, Value: models.Text(`{"clientId":"c` + models.Int(id).Text + `"}`)},
	}
	return &models.Item{Kind: models.Datasource, ID: id, Row: row, Meta: models.Meta{Name: name}}
}

func TestOldDuplicatesAndDigitNamesAreWarningsThatBlockNothing(t *testing.T) {
	first, second, digits := namedSource(1, "store"), namedSource(2, "Store"), namedSource(3, "2024")
	old := catalog.Empty(models.DefaultAssumptions()).Apply(1, []models.Edit{
		models.EditOf(nil, first), models.EditOf(nil, second), models.EditOf(nil, digits),
	})
	problems := slices.Collect(old.AllProblems())
	assert.Equal(t, len(problems), 3)
	assert.Equal(t, models.HasError(problems), false)
	_, err := old.Resolve(models.Datasource, "STORE")
	assert.Refused(t, err, models.Conflicting, "give one of these ids: 1, 2")
	_, err = old.Resolve(models.Datasource, "shop")
	assert.Refused(t, err, models.NotFound, `there is no data source named "shop"`)

	never := func(models.Problem) bool { return false }
	respelt := namedSource(2, "STORE")
	respelt.Meta.Owner = "someone"
	_, added := old.Check([]models.Edit{models.EditOf(second, respelt)}, never)
	assert.Equal(t, len(added), 0)
	_, added = old.Check([]models.Edit{models.EditOf(nil, namedSource(4, "store"))}, never)
	assert.Equal(t, models.HasError(added), true)

	renamed := namedSource(1, "shop")
	mended := old.Apply(2, []models.Edit{models.EditOf(first, renamed), models.EditOf(digits, nil)})
	assert.Equal(t, mended.ProblemCount(), 0)
	ref, err := mended.Resolve(models.Datasource, "store")
	assert.NoError(t, err)
	assert.Equal(t, ref, second.Ref())

	// A revert may bring the duplicate back.
	wasThere := func(problem models.Problem) bool {
		return slices.ContainsFunc(old.Problems(problem.Ref()), problem.Same)
	}
	_, added = mended.Check([]models.Edit{models.EditOf(renamed, first)}, wasThere)
	assert.Equal(t, len(added), 1)
	assert.Equal(t, models.HasError(added), false)
}
