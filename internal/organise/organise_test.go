package organise

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestOnlyAColumnForTheItemsOwnNameGivesOne(t *testing.T) {
	for column, want := range map[string]bool{
		"name": true, "column:name": true, "feature_name": true, "featureName": true, "name_en": true,
		"namespace": false, "rename": false, "owner_name": false, "id_name": false,
	} {
		assert.True(t, isColumnFor(column, models.Feature, wordForName) == want, "%s should be %v", column, want)
	}
	assert.True(t, isColumnFor("register_name", models.Registration, wordForName), "register_name")
	assert.True(t, isColumnFor("source_name", models.Datasource, wordForName), "source_name")
}
