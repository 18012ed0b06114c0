package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// modelSheet adds a feature, reuses the team default's clicks_7d, and registers that for devices too.
const modelSheet = `featureset,name,source_id,field,key_type,key_prefix,map_func,team,tags
ctr_v3,orders_30d,12,ord30,uid,u_,double,rank,ctr
ctr_v3,my_clicks,12,clk7,uid,u_,double,rank,ctr
"ctr_v3, cvr_v1",,12,clk7,did,d_,double,rank,ctr
cvr_v1,orders_30d,12,ord30,uid,u_,double,rank,ctr
`

func csvFile(text string) []models.File {
	return []models.File{{Name: "model.csv", Data: []byte(text)}}
}

func idsOf(items []*models.Item) (ids []int64) {
	for _, item := range items {
		ids = append(ids, item.ID)
	}
	return ids
}

// planOf describes what files would do, and then what is said of them.
func planOf(t *testing.T, s *rest.Server, files []models.File, options models.ImportOptions) string {
	t.Helper()
	plan := assert.Must(s.Client(s.Owner).PlanFiles(t.Context(), files, options))(t)
	var lines []string
	for _, edit := range plan.Edits {
		line := fmt.Sprint(edit.Op().Action, " ", edit.Ref().Message())
		if edit.Kind == models.FeatureSet && edit.After != nil {
			line += fmt.Sprint(" ", edit.After.Meta.Name, "@", edit.After.Meta.Team, " ", edit.After.Members())
		}
		lines = append(lines, line)
	}
	for _, check := range plan.Checks {
		lines = append(lines, check.Sentence().String())
	}
	return strings.Join(lines, "\n")
}

func TestASetIsListedSearchedAndFoundFromWhatItDependsOn(t *testing.T) {
	s := rest.New(t)
	const first = site.FirstRegistration
	s.Published(site.Many(3)...)
	s.Published(site.Set(1, "ctr_v3", "rank", first+2, first), site.Set(2, "cvr", "ads", first))
	viewer := s.Client(s.Viewer)
	list := func(query client.ItemQuery) []int64 {
		return idsOf(assert.Must(client.Collect(viewer.Items(t.Context(), query)))(t))
	}
	assert.Equal(t, list(client.ItemQuery{Kind: models.FeatureSet, Team: "ads"}), []int64{2})
	assert.Equal(t, list(client.ItemQuery{Kind: models.FeatureSet, SourceType: 3}), []int64{1, 2})
	assert.Equal(t, list(client.ItemQuery{Kind: models.Registration, Set: 1}), []int64{first + 2, first})
	assert.Equal(t, list(client.ItemQuery{Kind: models.Datasource, Set: 2}), []int64{site.FirstSource})
	_, err := viewer.ItemPage(t.Context(), client.ItemQuery{Kind: models.Feature, Set: 9}, client.Window{})
	assert.Refused(t, err, models.NotFound, "feature set 9")

	source := models.Ref{Kind: models.Datasource, ID: site.FirstSource + 2}
	assert.Equal(t, idsOf(assert.Must(client.Collect(viewer.SetsOf(t.Context(), source, 0)))(t)), []int64{1})
	found := assert.Must(viewer.Search(t.Context(), "ctr_v3", 0))(t)
	assert.Equal(t, found.Kinds[0].Items[0].Members(), []int64{first + 2, first})
}

func TestASheetOnboardsModelsInOneChangeAndEditsNothingThatExists(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	assert.Equal(t, planOf(t, s, csvFile(modelSheet), models.ImportOptions{Prune: true}), `put feature 100232
put registration 500232
put registration 500233
put feature set 1 ctr_v3@rank [500232 500231 500233]
put feature set 2 cvr_v1@rank [500233 500232]
model.csv, row 3, column name: feature 100231 is reused as it is, and keeps its name "clicks_7d"`)

	rank := s.Client(s.Person("ranker", "owner@rank"))
	apply := func() *models.Change {
		return assert.Must(rank.ApplyFiles(t.Context(), csvFile(modelSheet), models.ImportOptions{}))(t).Change
	}
	change := apply()
	assert.Equal(t, change.Teams, []string{"rank"})
	assert.Equal(t, apply().ID, change.ID)
	s.Shipped(&models.ChangeDetail{Change: *change})
	assert.True(t, apply() == nil, "the sheet opened another change")

	shorter := "特征集,register_id\nCTR_V3,500233\nCTR_V3,500231\n"
	assert.Equal(t, planOf(t, s, csvFile(shorter), models.ImportOptions{}),
		"put feature set 1 ctr_v3@rank [500233 500231]")
}

func TestASheetThatIsUnclearAboutASetSaysWhere(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	const header = "featureset,feature_id,source_id,field,key_type,key_prefix,map_func,team\n"
	for rows, want := range map[string]string{
		"a,100231,,,,,,": "put feature set 1 a@default [500231]",
		"a,100231,,,,,,\na,,12,clk7,1,u_,double,": "row 3, column featureset: model.csv, row 2 already puts",
		"a,100231,12,other,,,,":                   "row 2: feature 100231 does not read what this row says",
		"a,,12,new,,,,": "row 2, column featureset: " +
			"this feature has no registration",
		"a,,12,x,1,u_,double,ads\na,,12,y,1,u_,double,risk": "row 3, column team: the rows of the new",
		"a,100231,,,,,,\n,,12,x,1,u_,double,":               "these rows name no feature set, so they join none: 3",
		"2024,100231,,,,,,":                                 `row 2, column featureset: feature set 1: the name "2024"`,
	} {
		assert.Contains(t, planOf(t, s, csvFile(header+rows), models.ImportOptions{}), want)
	}
}

func TestADocumentKnowsASetByItsNameAndCanDescribeThatOfASheet(t *testing.T) {
	s := rest.New(t)
	s.Published(append(site.Clicks(), site.Set(7, "ctr_v3", "rank", 500231))...)
	document := models.File{Name: "sets.yaml", Data: []byte(`
registrations:
  - {register_id: $old, feature_id: 100231, key_type: 1, key_prefix: u_, map_func: double}
  - {register_id: $new, feature_id: 100231, key_type: 2, key_prefix: d_, map_func: double}
featuresets:
  - {name: ctr_v3, registrations: [$new, $old]}
  - {name: cvr_v1, team: ads}
`)}
	files := append(csvFile("featureset,register_id\ncvr_v1,500231\n"), document)
	assert.Equal(t, planOf(t, s, files, models.ImportOptions{}), `put registration 500232
put feature set 7 ctr_v3@rank [500232 500231]
put feature set 8 cvr_v1@ads [500231]`)
}

func TestSetsGoThroughEveryFormatAndArePruned(t *testing.T) {
	s := rest.New(t)
	const first = site.FirstRegistration
	s.Published(site.Many(2)...)
	export := func(format models.Format) []models.File {
		file := assert.Must(s.Client(s.Viewer).Export(t.Context(), models.ExportOptions{Format: format}))(t)
		return []models.File{file}
	}
	withoutSets := export(models.YAML)
	s.Published(site.Set(1, "ctr_v3", "rank", first+1, first))
	exports := map[models.Format][]models.File{}
	for _, format := range models.Formats() {
		exports[format] = export(format)
		assert.Equal(t, planOf(t, s, exports[format], models.ImportOptions{Prune: true}), "")
	}

	s.Published(site.Set(1, "ctr_v4", "ads", first), site.Set(2, "cvr_v1", "ads", first))
	undo := models.ImportOptions{Prune: true, Overwrite: true}
	for _, files := range exports {
		assert.HasPrefix(t, planOf(t, s, files, undo),
			"put feature set 1 ctr_v3@rank [5000002 5000001]\ndelete feature set 2")
	}
	assert.Equal(t, planOf(t, s, withoutSets, undo), "")
}

func TestASheetWhoseSetColumnIsBlankEditsAndPrunesNothing(t *testing.T) {
	s := rest.New(t)
	unlisted := site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "x"}}`)
	s.Published(append(site.Clicks(), unlisted)...)
	sheet := csvFile("featureset,name,source_id,field,key_type,key_prefix,map_func,tags\n" +
		",clicks_7d,12,clk7,uid,u_,double,mine\n")
	assert.Equal(t, planOf(t, s, sheet, models.ImportOptions{Prune: true}),
		"model.csv, column featureset: these rows name no feature set, so they join none: 2")
}

func TestASheetOfOtherTeamsRowsDoesNotCallAPublishedSetNew(t *testing.T) {
	s := rest.New(t)
	const first = site.FirstRegistration
	s.Published(append(site.Many(2), site.Set(1, "ctr_v3", "rank", first))...)
	sheet := csvFile(fmt.Sprintf("featureset,register_id,team\nctr_v3,%d,ads\nctr_v3,%d,risk\n", first, first+1))
	said := planOf(t, s, sheet, models.ImportOptions{})
	assert.Contains(t, said, "this name is that of feature set 1 of the team rank")
	assert.True(t, !strings.Contains(said, "new feature set"), "the plan says: %s", said)
}
