package cli_test

import "testing"

func TestRemoteSheetOnboardsASetThatListsAndShows(t *testing.T) {
	_, owner, reviewer := withClicks(t)
	sheet := saved(t, "model.csv", "featureset,name,source_id,field,key_type,key_prefix,map_func\n"+
		"ctr_v3,orders_30d,12,ord30,uid,u_,double\n"+
		"ctr_v3,clicks_7d,12,clk7,uid,u_,double\n")
	owner.exits(2, "plan", sheet).says("+ feature set 1 ctr_v3", "+ registrations = [500232,500231]")
	owner.exits(0, "apply", sheet)
	reviewer.exits(0, "approve", "2")
	owner.exits(0, "publish", "2")
	owner.exits(0, "plan", sheet)

	owner.exits(0, "list", "featuresets").says("1 ctr_v3 default 2")
	owner.exits(0, "list", "features", "--featureset", "1").says("orders_30d", "clicks_7d")
	owner.exits(0, "show", "featureset", "1").says("500232 orders_30d default", "500231 clicks_7d default")
	owner.exits(0, "show", "datasource", "12").says("1 ctr_v3 default 2")
	owner.exits(0, "search", "ctr").says("1 ctr_v3 default 2")
}

func TestPublishingASetAloneWaitsForTheRouters(t *testing.T) {
	_, owner, reviewer := withClicks(t)
	owner.exits(0, "apply", saved(t, "model.csv", "featureset,register_id\nctr_v3,500231\n"))
	reviewer.exits(0, "approve", "2")
	owner.exits(0, "publish", "2", "--wait").says("No router that follows the feed is in contact")
}
