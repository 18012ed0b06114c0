package cli_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestApplyKeepsToThePlanThatWasSeen(t *testing.T) {
	s, owner, _ := withClicks(t)
	file := saved(t, "orders.csv", ordersSheet)
	seen := string(decoded[models.FilePlan](owner.exits(2, "plan", file, "--json")).Seen)
	owner.exits(2, "plan", file).says("--seen " + seen)

	// Another change takes the id that the plan had given to its new feature. That is no difference.
	s.Published(site.Put(models.Feature, 100232, `{"source_id": 12, "feature_config": {"field": "other"}}`))
	owner.exits(0, "apply", file, "--seen", seen).says("is in review")

	seen = string(decoded[models.FilePlan](owner.exits(2, "plan", file, "--json")).Seen)
	s.Published(site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "ord7"}}`))
	owner.exits(1, "apply", file, "--seen", seen).says("the plan has changed since you looked")
}

func TestDriftIsSettledAsItWasSeen(t *testing.T) {
	s, owner, _ := withClicks(t)
	s.DB.Exec(t, `INSERT INTO t_feature_config VALUES (7, 12, '{"field":"x"}'), (8, 12, '{"field":"y"}')`)
	drifts := decoded[models.Page[models.Drift]](owner.exits(2, "drift", "--json")).Items
	seen := string(models.SeenOfDrifts(drifts))
	owner.exits(2, "drift").says("--seen " + seen)
	owner.exits(1, "drift", "put-back", "--seen", "").says("the code is empty")
	owner.exits(0, "drift", "adopt", "feature", "7", "--seen", seen)

	s.DB.Exec(t, `INSERT INTO t_feature_config VALUES (9, 12, '{"field":"z"}')`)
	owner.exits(1, "drift", "put-back", "--seen", seen).says("the drift has changed since you looked")
}
