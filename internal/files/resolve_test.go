package files_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/models"
)

func TestRowsWithoutIDsFindTheItemsThatTheyMadeBefore(t *testing.T) {
	const header = "source_id,field,key_type,prefix,suffix,map_func\n"
	expectEffect(t, sample(), models.ImportOptions{Prune: true}, file("a.csv", header+"12,clk7,uid,u_,_v2,double"))
	expectEffect(t, sample(), models.ImportOptions{}, file("a.csv", header+"12,clk7,did,,,double"),
		`add registration  {"feature_id":7,"key_type":2,"map_func":"double"}`)
	expectEffect(t, sample(), models.ImportOptions{Prune: true}, file("a.yaml", `
datasources: [{source_id: $profile, source_type: REDIS_CLUSTER, source_config: {password: "********", clientId: user-profile}}]
features: [{feature_id: $clicks, source_id: $profile, feature_config: {ttl: 60, field: clk7}, owner: ads-owner}]
registrations: [{feature_id: $clicks, key_type: 1, key_prefix: u_, key_suffix: _v2, map_func: double}]`),
		`set feature 7 owner="ads-owner"`)
}

func TestAFeatureOnTwoRowsIsMadeOnceWithBothRegistrations(t *testing.T) {
	expectEffect(t, sample(), models.ImportOptions{}, file("a.csv", "source_id,field,key_type,team\n12,pv7,1,rec\n12,pv7,2,rec"),
		`add feature $row-1 {"feature_config":{"field":"pv7"},"source_id":12,"team":"rec"}`,
		`add registration  {"feature_id":"$row-1","key_type":1,"team":"rec"}`,
		`add registration  {"feature_id":"$row-1","key_type":2,"team":"rec"}`)
}

func TestARowThatCouldBeTwoFeaturesNeedsAnIDOrAName(t *testing.T) {
	catalog := sample(item(models.Feature, `{"feature_id":8,"source_id":12,"feature_config":{"field":"clk7"},"name":"again"}`))
	expectEffect(t, catalog, models.ImportOptions{}, file("a.csv", "source_id,field,name,owner\n12,clk7,again,me"), `set feature 8 owner="me"`)
	expectEffect(t, catalog, models.ImportOptions{}, file("a.csv", "source_id,field\n12,clk7"),
		"error: a.csv, row 2: this has no id and could be feature 7 or feature 8; give its feature_id")
}

func TestAnExportIsTheBaseOnlyInItsOwnRegistry(t *testing.T) {
	elsewhere := sample()
	elsewhere.Registry = "production"
	for _, format := range formats {
		exported := write(t, sample(), models.ExportOptions{Format: format})
		if base := read(t, sample(), models.ImportOptions{}, exported).Ops[0].Base; base == nil || *base != 5 {
			t.Errorf("%s: the base is %v, want 5", format, base)
		}
		if read(t, elsewhere, models.ImportOptions{}, exported).Ops[0].Base != nil {
			t.Errorf("%s: a promotion has a base", format)
		}
		if read(t, sample(), models.ImportOptions{Overwrite: true}, exported).Ops[0].Base != nil {
			t.Errorf("%s: overwriting has a base", format)
		}
	}
}

func TestPruneStaysInsideItsScopeAndTheFilesKinds(t *testing.T) {
	catalog := sample(
		item(models.Feature, `{"feature_id":20,"tags":["hot"]}`),
		item(models.Feature, `{"feature_id":21}`),
		item(models.Feature, `{"feature_id":22,"team":"rec","tags":["hot"]}`))
	listed := file("a.yaml", "features: [{feature_id: 7}]")
	expectEffect(t, catalog, models.ImportOptions{}, listed)
	expectEffect(t, catalog, models.ImportOptions{Prune: true}, listed, "delete feature 20", "delete feature 21", "delete feature 22")
	expectEffect(t, catalog, models.ImportOptions{Prune: true, Scope: models.Scope{Team: "ADS"}}, listed, "delete feature 20", "delete feature 21")
	expectEffect(t, catalog, models.ImportOptions{Prune: true, Scope: models.Scope{Team: "ads", Tag: "hot"}}, listed, "delete feature 20")
	for _, format := range formats {
		ofTag := write(t, sample(), models.ExportOptions{Format: format, Scope: models.Scope{Team: "ads", Tag: "hot"}})
		expectEffect(t, catalog, models.ImportOptions{Prune: true}, ofTag, "delete feature 20")
	}
}

func TestPruneSparesWhatIsNewerThanTheExport(t *testing.T) {
	catalog := sample(item(models.Feature, `{"feature_id":20,"revision":5}`), item(models.Feature, `{"feature_id":21,"revision":6}`))
	imported := read(t, catalog, models.ImportOptions{Prune: true}, write(t, sample(), models.ExportOptions{}))
	if got := effect(catalog, imported); got != "delete feature 20" || !strings.Contains(findings(imported), "feature 21 is not pruned") {
		t.Errorf("%s\n%s", got, findings(imported))
	}
}

func TestPruneRefusesASearchsResults(t *testing.T) {
	found := sample()
	found.Partial = true
	imported := read(t, sample(), models.ImportOptions{Prune: true}, write(t, found, models.ExportOptions{}))
	if imported.Ops != nil || !strings.Contains(findings(imported), "holds only some items") {
		t.Error(findings(imported))
	}
}

func TestNewItemsJoinTheScope(t *testing.T) {
	expectEffect(t, sample(), models.ImportOptions{Scope: models.Scope{Team: "rec", Tag: "git"}},
		file("a.yaml", "features: [{feature_id: 7}, {feature_id: 8, tags: [a]}, {feature_id: 9, team: ads}]"),
		`add feature 8 {"tags":["a","git"],"team":"rec"}`, `add feature 9 {"tags":["git"],"team":"ads"}`)
}
