package files_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestTheTeamOptionTellsAStrangerAsATeamColumnDoes(t *testing.T) {
	s := adsSite(t)
	inRank := models.ImportOptions{Scope: models.Scope{Team: "rank"}}
	inAds := models.ImportOptions{Scope: models.Scope{Team: "ads"}}
	feature := file("a.csv", "feature_id,name,source_id,field\n7,orders,12,ord")
	registration := file("a.csv", "register_id,feature_id,key_type\n9,8,uid")

	assert.Contains(t, planAs(t, s, s.Owner, inRank, feature), `feature 7 is "clicks" of the team ads`)
	assert.Contains(t, planAs(t, s, s.Owner, inRank, registration), "of the team ads, and reads something else")
	assert.Equal(t, planAs(t, s, s.Owner, inAds, registration), "set registration 9 feature_id=8")
}

func TestASetsMemberIsNotTakenOverByAnotherRegistrationOfItsFeature(t *testing.T) {
	s := adsSite(t)
	const set = "\nfeaturesets: [{name: ctr, registrations: [clicks]}]"
	nameless := file("a.yaml", "registrations: [{feature_id: clicks, key_type: did, map_func: double}]"+set)
	named := file("a.yaml", "registrations: [{name: by_did, feature_id: clicks, key_type: did, map_func: double}]"+set)

	assertPlan(t, s, nameless, "add registration 10 on 7", "add feature set 1 of [10]")
	assertPlan(t, s, named, "add registration 10 on 7", "add feature set 1 of [9]")

	s.Published(site.Put(models.Registration, 9, `{"name": "clicks"}`))
	assertPlan(t, s, nameless, "add registration 10 on 7", "add feature set 1 of [9]")
	assertPlan(t, s, named, "add registration 10 on 7", "add feature set 1 of [9]")
}

func TestARowOfTotalsIsRefusedAsSuch(t *testing.T) {
	s := adsSite(t)
	for _, totals := range []string{"Total,,,,,,,", "Total,12,1,1,1,1,,", ",合计：,1,,,,,", "Grand total: 1,,,,,,,"} {
		assertPlan(t, s, sheetOf("clicks,12,clk,uid,u_,double,,\n"+totals), "a.csv, row 3: "+
			"this looks like a row of totals; remove it, or put quotes around its first word inside the cell")
	}
	assertPlan(t, s, sheetOf("total,12,sum,,,,,"), "add feature 9 on 12")
	assertPlan(t, s, sheetOf(`"""total""",12,3,,,,,`), "add feature 9 on 12")
}
