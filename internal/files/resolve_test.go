package files_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestRowsWithoutIDsFindTheItemsThatTheyMadeBefore(t *testing.T) {
	const header = "source_id,field,key_type,prefix,suffix,map_func\n"
	assertEffect(t, sample(), pruning, file("a.csv", header+"12,clk7,uid,u_,_v2,double"))
	assertEffect(t, sample(), plain, file("a.csv", header+"12,clk7,did,,,double"),
		`add registration  {"feature_id":7,"key_type":2,"map_func":"double"}`)
	assertEffect(t, sample(), pruning, file("a.yaml", `
datasources: [{source_id: $profile, source_type: REDIS_CLUSTER,
  source_config: {password: "********", clientId: user-profile}}]
features: [{feature_id: $clicks, source_id: $profile, feature_config: {ttl: 60, field: clk7}, owner: ads-owner}]
registrations: [{feature_id: $clicks, key_type: 1, key_prefix: u_, key_suffix: _v2, map_func: double}]`),
		`set feature 7 owner="ads-owner"`)
}

func TestAFeatureOnTwoRowsIsMadeOnceWithBothRegistrations(t *testing.T) {
	assertEffect(t, sample(), plain, file("a.csv", "source_id,field,key_type,team\n12,pv7,1,rec\n12,pv7,2,rec"),
		`add feature $row-1 {"feature_config":{"field":"pv7"},"source_id":12,"team":"rec"}`,
		`add registration  {"feature_id":"$row-1","key_type":1,"team":"rec"}`,
		`add registration  {"feature_id":"$row-1","key_type":2,"team":"rec"}`)
}

func TestARowThatCouldBeTwoFeaturesNeedsAnIDOrAName(t *testing.T) {
	catalog := sample(item(models.Feature,
		`{"feature_id":8,"source_id":12,"feature_config":{"field":"clk7"},"name":"again"}`))
	assertEffect(t, catalog, plain, file("a.csv", "source_id,field,name,owner\n12,clk7,again,me"),
		`set feature 8 owner="me"`)
	assertEffect(t, catalog, plain, file("a.csv", "source_id,field\n12,clk7"),
		"error: a.csv, row 2: this has no id and could be feature 7 or feature 8; give its feature_id")
}

func TestAnExportIsTheBaseOnlyInItsOwnRegistry(t *testing.T) {
	elsewhere := sample()
	elsewhere.Registry = "production"
	for _, format := range models.Formats() {
		t.Run(string(format), func(t *testing.T) {
			exported := write(t, sample(), models.ExportOptions{Format: format})
			assert.Equal(t, read(t, sample(), plain, exported).Ops[0].Base, new(int64(5)))
			assert.Equal(t, read(t, elsewhere, plain, exported).Ops[0].Base, nil)
			assert.Equal(t, read(t, sample(), models.ImportOptions{Overwrite: true}, exported).Ops[0].Base, nil)
		})
	}
}

func TestPruneStaysInsideItsScopeAndTheFilesKinds(t *testing.T) {
	catalog := sample(
		item(models.Feature, `{"feature_id":20,"tags":["hot"]}`),
		item(models.Feature, `{"feature_id":21}`),
		item(models.Feature, `{"feature_id":22,"team":"rec","tags":["hot"]}`))
	listed := file("a.yaml", "features: [{feature_id: 7}]")
	assertEffect(t, catalog, plain, listed)
	assertEffect(t, catalog, pruning, listed, "delete feature 20", "delete feature 21", "delete feature 22")

	team := models.Scope{Team: "ADS"}
	assertEffect(t, catalog, models.ImportOptions{Prune: true, Scope: team}, listed,
		"delete feature 20", "delete feature 21")

	tag := models.Scope{Team: "ads", Tag: "hot"}
	assertEffect(t, catalog, models.ImportOptions{Prune: true, Scope: tag}, listed, "delete feature 20")
	for _, format := range models.Formats() {
		ofTag := write(t, sample(), models.ExportOptions{Format: format, Scope: tag})
		assertEffect(t, catalog, pruning, ofTag, "delete feature 20")
	}
}

func TestPruneSparesWhatIsNewerThanTheExport(t *testing.T) {
	catalog := sample(
		item(models.Feature, `{"feature_id":20,"revision":5}`),
		item(models.Feature, `{"feature_id":21,"revision":6}`))
	imported := read(t, catalog, pruning, write(t, sample(), models.ExportOptions{}))
	assert.Equal(t, effect(catalog, imported), "delete feature 20")
	assert.Contains(t, findings(imported), "feature 21 is not pruned")
}

func TestPruneRefusesASearchsResults(t *testing.T) {
	found := sample()
	found.Partial = true
	imported := read(t, sample(), pruning, write(t, found, models.ExportOptions{}))
	assert.Equal(t, imported.Ops, nil)
	assert.Contains(t, findings(imported), "holds only some items")
}

func TestNewItemsJoinTheScope(t *testing.T) {
	assertEffect(t, sample(), models.ImportOptions{Scope: models.Scope{Team: "rec", Tag: "git"}},
		file("a.yaml", "features: [{feature_id: 7}, {feature_id: 8, tags: [a]}, {feature_id: 9, team: ads}]"),
		`add feature 8 {"tags":["a","git"],"team":"rec"}`, `add feature 9 {"tags":["git"],"team":"ads"}`)
}
