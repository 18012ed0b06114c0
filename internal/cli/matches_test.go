package cli_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestRemotePlanShowsHowEachRowWasMatched(t *testing.T) {
	_, owner, _ := withClicks(t)
	sheet := saved(t, "model.csv", "name,source_id,field,key_type,key_prefix,map_func\n"+
		"orders_30d,12,ord30,uid,u_,double\n"+
		"clicks_7d,12,clk7_v2,uid,u_,double\n")
	owner.exits(2, "plan", sheet).says(
		"row 3: feature 100231, by name",
		"row 3: registration 500231, by content",
		"row 2: feature 100232, new item",
		"Matched 0 by id, 1 by name and 1 by content; 2 new.")
	owner.exits(2, "plan", sheet, "--json").says(`"matched"`, `"by"`, `"content"`)
}

func TestRemotePlanOfAnUnchangedSheetListsNoRows(t *testing.T) {
	_, owner, _ := withClicks(t)
	sheet := saved(t, "model.csv", "name,source_id,field,key_type,key_prefix,map_func\n"+
		"clicks_7d,12,clk7,uid,u_,double\n")
	plan := owner.exits(0, "plan", sheet)
	assert.Equal(t, plan.Stdout,
		"Matched 0 by id, 1 by name and 1 by content; 0 new.\n\nNo difference from revision 1.\n")
}
