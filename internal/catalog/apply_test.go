package catalog_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// Each part of this feature's place in the index by parent is zero, as it is for a deleted item.
func TestADeletedFeatureWithTheIDZeroIsNoLongerADependentOfSourceZero(t *testing.T) {
	source := models.Ref{Kind: models.Datasource, ID: 0}
	feature := itemOf(models.Feature, 0, `"source_id":0`)
	before := plainItems{feature.Ref(): feature}.catalog()
	assert.Equal(t, before.CountDependents(source), 1)

	after := before.Apply(2, []models.Edit{models.EditOf(feature, nil)})
	assert.Equal(t, after.CountDependents(source), 0)
}
