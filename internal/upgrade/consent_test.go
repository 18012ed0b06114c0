package upgrade_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// withConsumer opens a fixture, and has the team risk read through the source that its approved change edits.
func withConsumer(t *testing.T, db *testkit.Database, folder string) *upgraded {
	u := open(t, db, folder)
	u.as("risk-reviewer").post(u.change("half approved")+"/approve", `{"version": 1}`)
	u.as("owner").post(u.change("half approved")+"/publish", "")
	return u
}

func (u *upgraded) standingOfRisk() models.Consumer {
	u.t.Helper()
	consumers := decode[models.Page[models.Consumer]](u.t, u.as("viewer").get(u.change("approved")+"/consumers")).Items
	at := slices.IndexFunc(consumers, func(consumer models.Consumer) bool { return consumer.Team == "risk" })
	assert.True(u.t, at >= 0, "risk is not among %+v", consumers)
	return consumers[at]
}

func TestAChangeThatWasOpenAtTheUpgradeOnlyTellsConsumers(t *testing.T) {
	t.Parallel()
	db := siteMySQL(t).Database
	db.Exec(t, string(readFixture(t, "mysql", "dump.sql")))
	u := withConsumer(t, db, "mysql")
	u.as("admin").post("/freezes",
		`{"reason": "Audit", "team": "risk", "from": "2020-01-01T00:00:00Z", "until": "2200-01-01T00:00:00Z"}`)
	u.as("admin").do(http.MethodPut, "/teams/ads", `{"policy": {"approvals": 1, "risky_approvals": 2}}`)

	assert.Equal(t, u.standingOfRisk().OnlyTold, models.ExemptUpgrade)
	u.as("owner").post(u.change("approved")+"/publish", "")
	assert.Equal(t, u.standingOfRisk().OnlyTold, models.ExemptUpgrade)
	u.checkVerifies()
}

func TestEditingAChangeThatWasOpenAtTheUpgradeAsksConsumers(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "featreg.db")
	assert.NoError(t, os.WriteFile(path, readFixture(t, "sqlite", "featreg.db"), 0o600))
	u := withConsumer(t, &testkit.Database{URL: "sqlite:" + path}, "sqlite")
	assert.Equal(t, u.standingOfRisk().OnlyTold, models.ExemptUpgrade)

	u.as("owner").do(http.MethodPut, u.change("approved"), `{"version": 1, "title": "Edited"}`)
	assert.True(t, u.standingOfRisk().IsAwaited(), "risk is not asked")
}
