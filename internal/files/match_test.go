package files_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func adsSite(t *testing.T) *site.Site {
	return siteWith(t,
		putSource(12, "profile", "ads", "user-profile"),
		putFeature(7, "clicks", "ads", 12, "clk"),
		putFeature(8, "views", "ads", 12, "pv"),
		putRegistration(9, "ads", 7, "u_"))
}

func sheetOf(rows string) models.File {
	return file("a.csv", "name,source_id,field,key_type,prefix,map_func,team,tags\n"+rows)
}

func TestARowReusesAnotherTeamsItemUntouched(t *testing.T) {
	s := adsSite(t)
	assertPlan(t, s, sheetOf("my_clicks,12,clk,uid,u_,double,rank,mine"))
	assertPlan(t, s, sheetOf("my_clicks,12,clk,did,d_,double,rank,mine"), "add registration 10 on 7")
	assertPlan(t, s, file("a.yaml",
		"features: [{name: mine, team: rank, tags: [mine], source_id: 12, feature_config: {field: clk}}]"))

	teamless := sheetOf("clicks,12,clk,uid,u_,double,,mine")
	assert.Equal(t, planAs(t, s, s.Person("ranker", "owner@rank"), plain, teamless), "")
	assert.Equal(t, planAs(t, s, s.Owner, models.ImportOptions{Scope: models.Scope{Team: "rank"}}, teamless), "")
	assertPlan(t, s, teamless, `set feature 7 tags=["mine"]`)
	assertPlan(t, s, sheetOf("my_clicks,12,clk,uid,u_,double,,mine"))
	assertPlan(t, s, sheetOf("my_clicks,12,clk,uid,u_,double,ads,"), `set feature 7 name="my_clicks"`)

	both := sheetOf("a,12,clk,,,,rank,\nb,12,pv,,,,rank,")
	assert.Equal(t, planAs(t, s, s.Owner, pruning, both), "delete registration 9")
}

func TestEditingAFieldWithoutIDsKeepsTheFeaturesID(t *testing.T) {
	s := adsSite(t)
	assertPlan(t, s, sheetOf("clicks,12,clk2,uid,u_,double,ads,"), `set feature 7 feature_config.field="clk2"`)
	assertPlan(t, s, sheetOf("clicks,12,clk2,uid,u_,double,,\nclicks,12,clk2,did,d_,double,,"),
		`set feature 7 feature_config.field="clk2"`, "add registration 10 on 7")
	assertPlan(t, s, sheetOf("clicks,12,pv,,,,,\nviews,12,clk,,,,,"),
		`set feature 7 feature_config.field="pv"`, `set feature 8 feature_config.field="clk"`)
	assertPlan(t, s, sheetOf("old_clicks,12,clk,,,,ads,\nclicks,12,clk2,,,,ads,"),
		"add feature 9 on 12", `set feature 7 feature_config.field="clk2"`)
	assertPlan(t, s, file("a.yaml", `features:
- {name: clicks, source_id: 12, feature_config: {field: clk2}}
- {feature_id: 7, name: old_clicks}`), "add feature 9 on 12", `set feature 7 name="old_clicks"`)
}

func TestANamedRegistrationKeepsItsIDWhenItsKeyIsEdited(t *testing.T) {
	s := adsSite(t)
	s.Published(site.Put(models.Registration, 9, `{"name": "by_user"}`))
	const header = "name,feature_id,key_type,prefix,map_func\n"
	assertPlan(t, s, file("a.csv", header+"by_user,7,uid,v_,double"), `set registration 9 key_prefix="v_"`)
	assertPlan(t, s, file("a.csv", header+"by_user,7,uid,v_,double\nby_user,7,uid,u_,double"),
		"add registration 10 on 7")
}

func TestARowThatMatchesTwoItemsOrAStrangerIsRefused(t *testing.T) {
	s := adsSite(t)
	s.Published(site.Set(1, "ctr", "ads", 9), putRegistration(10, "ads", 8, "u_"))
	for want, input := range map[string]models.File{
		"row 2: this has the name of feature 7, but reads what feature 8 does": sheetOf("clicks,12,pv,,,,ads,"),
		"column name: this name is that of feature 7 of the team ads":          sheetOf("clicks,12,new,,,,rank,"),
		"feature 7 is \"clicks\" of the team ads, and reads something else": file("a.csv",
			"feature_id,name,source_id,field,team\n7,orders,12,ord,rank"),
		"this name is that of feature set 1 of the team ads": file("a.csv", "featureset,register_id,team\nctr,10,rank"),
		"feature 7 has this name, but does not read what this row says": file("a.csv",
			"featureset,name,source_id,field,key_type,map_func\nnew,clicks,12,other,uid,double"),
	} {
		assert.Contains(t, planAs(t, s, s.Owner, plain, input), want)
	}
	assertPlan(t, s, file("a.csv", "feature_id,team\n7,rank"), `set feature 7 team="rank"`)
}

func TestFilesReferToItemsByName(t *testing.T) {
	s := adsSite(t)
	assertPlan(t, s, sheetOf("clicks,Profile,clk,uid,u_,double,,"))
	assertPlan(t, s, file("a.csv", "feature_id,key_type,prefix,map_func\nviews,uid,u_,double"),
		"add registration 10 on 8")
	assertPlan(t, s, file("a.csv", "featureset,name\nctr,clicks"), "add feature set 1 of [9]")
	assertPlan(t, s, file("a.yaml", `
datasources: [{name: shop, source_type: 3, source_config: {clientId: shop}}]
features:
- {feature_id: views, deprecated: true, replaced_by: orders}
- {name: orders, source_id: shop, feature_config: {field: ord}}
registrations: [{feature_id: orders, key_type: uid, map_func: double}]
featuresets: [{name: ctr, registrations: [orders, clicks]}]`),
		"add data source 13", "set feature 8 deprecated=true replaced_by=9", "add feature 9 on 13",
		"add registration 10 on 9", "add feature set 1 of [10 9]")
	assertPlan(t, s, sheetOf("orders,shpo,ord,uid,u_,double,,"),
		`a.csv, row 2, column source_id: there is no data source named "shpo"`)
}

func TestAllErrorsOfAnImportComeInOneRound(t *testing.T) {
	s := adsSite(t)
	input := sheetOf(`a,1.27526E+17,a,uid,u_,double,,
b,99,b,phone,u_,double,,
clicks,12,pv,uid,u_,double,ads,
d,12,d,uid,u_,double,no team!,
e,12,e"e,uid,u_,double,,
f,98,f,uid,u_,double,,`)
	other := file("b.yaml", "features:\n- {nmae: g, source_id: 97, feature_config: {field: g}, ownr: me}")
	plan := assert.Must(s.PlanFiles(t.Context(), s.Owner, []models.File{input, other}, plain))(t)
	places := map[string]int{}
	for _, check := range plan.Checks {
		if check.IsError() {
			places[check.Place.Message().String()]++
		}
	}
	assert.Equal(t, places, map[string]int{
		"a.csv, row 2, column source_id": 1,
		"a.csv, row 3, column key_type":  1,
		"a.csv, row 3, column source_id": 1,
		"a.csv, row 4":                   1,
		"a.csv, row 5, column team":      2, // the feature's and its registration's
		"a.csv, row 6":                   1,
		"a.csv, row 7, column source_id": 1,
		"b.yaml, line 2":                 3,
	})
	assert.Len(t, plan.Edits, 0)

	_, err := s.ImportFiles(t.Context(), s.Owner, []models.File{input}, plain)
	assert.Refused(t, err, models.Invalid, "last digits", "data source 98")
	badValueAndCheck := sheetOf("d,12,d,uid,u_,double,no team!,\nf,98,f,uid,u_,double,,")
	_, err = s.ImportFiles(t.Context(), s.Owner, []models.File{badValueAndCheck}, plain)
	assert.Refused(t, err, models.Invalid, "no team!", "data source 98")
}
