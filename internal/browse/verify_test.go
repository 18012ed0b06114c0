package browse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// withHistory has four releases: three items, an edit, an emergency, and a delete.
func withHistory(t *testing.T, db *testkit.Database) *site.Site {
	t.Helper()
	s := site.On(t, db, services.Config{})
	s.Published(site.Clicks()...)
	s.Published(site.Put(models.Feature, 100231, `{"description": "近7天点击 🙂 "}`))
	urgent := s.Proposed(site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk"}}`))
	assert.Must(s.Publish(t.Context(), s.Admin, urgent.ID, models.Publication{Emergency: true, Reason: "an outage"}))(t)
	s.Published(site.Delete(models.Registration, 500231))
	return s
}

func verified(t *testing.T, s *site.Site, anchors ...browse.Anchor) browse.Verification {
	t.Helper()
	return assert.Must(s.Verify(t.Context(), state.Operator(), anchors...))(t)
}

func findings(t *testing.T, s *site.Site, anchors ...browse.Anchor) string {
	t.Helper()
	return strings.Join(verified(t, s, anchors...).Findings, "\n")
}

func TestVerifyPassesWhatFeatregWrote(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := withHistory(t, db)
		earlier := verified(t, s).End
		replica := site.On(t, db, services.Config{})
		assert.Must(replica.SignOff(t.Context(), s.Reviewer, 3, "seen"))(t)

		assert.Equal(t, findings(t, s, earlier), "")
		result := verified(t, s)
		assert.Equal(t, result.Releases, 4)
		assert.Equal(t, result.Items, 2)
		assert.Equal(t, fmt.Sprint(result.Entries), db.Rows(t, "SELECT COUNT(*) FROM featreg_audit"))
		assert.Refused(t, assert.ErrorOf(s.Verify(t.Context(), s.Reviewer)), models.Forbidden)
	})
}

func TestVerifyPassesAdoptedTablesAndSettledDrift(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, "UPDATE t_feature_config SET feature_desc = 'by hand' WHERE feature_id = 100001")
	assert.Equal(t, findings(t, s), "drift: feature 100001 in t_feature_config is not as release 1 left it")
	s.Shipped(assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t))
	assert.Equal(t, findings(t, s), "")
}

func TestVerifyFindsTampering(t *testing.T) {
	const last = "(SELECT audit_id FROM featreg_state)"
	for _, c := range []struct{ sql, finding string }{
		{
			sql:     "UPDATE featreg_audit SET actor = 'viewer' WHERE id = 7",
			finding: "audit entry 7 does not match its hash",
		},
		{sql: "UPDATE featreg_audit SET at = at + 1 WHERE id = " + last, finding: "does not match its hash"},
		{sql: "DELETE FROM featreg_audit WHERE id = 1", finding: "audit entry 1 is missing"},
		{sql: "DELETE FROM featreg_audit WHERE id IN (3, 4)", finding: "audit entry 3 and all up to 4 are missing"},
		{sql: "DELETE FROM featreg_audit WHERE id = " + last, finding: "the audit log was cut off"},
		{sql: "DELETE FROM featreg_audit", finding: "the audit log was cut off: entry 1 and all"},
		{
			sql:     `UPDATE featreg_releases SET approvers = '["admin"]' WHERE revision = 1`,
			finding: "release 1 was changed",
		},
		{
			sql:     "UPDATE featreg_releases SET flagged = 0, signed_off_by = 'reviewer'",
			finding: "release 3 was an emergency",
		},
		{sql: "UPDATE featreg_versions SET item_after = 'junk' WHERE revision = 2", finding: "release 2 was changed"},
		{
			sql:     "DELETE FROM featreg_versions WHERE revision = 2",
			finding: "release 3 starts from a version of feature 100231",
		},
		{sql: "DELETE FROM featreg_versions WHERE revision = 3", finding: "release 3 does not add up"},
		{sql: "DELETE FROM featreg_releases WHERE revision = 2", finding: "release 2 is missing"},
		{sql: "DELETE FROM featreg_releases WHERE revision = 4", finding: "history was cut off: release 4 is missing"},
		{
			sql:     "INSERT INTO featreg_versions VALUES ('feature', 100231, 9, NULL, NULL)",
			finding: "belong to no release: 1",
		},
		{sql: "DELETE FROM t_feature_config", finding: "feature 100231 is in history, but not in its table"},
		{
			sql:     "INSERT INTO t_feature_config VALUES (5, 12, '{}')",
			finding: "feature 5 is in t_feature_config, but not in history",
		},
	} {
		t.Run(c.sql, func(t *testing.T) {
			s := withHistory(t, testkit.SQLite(t))
			s.DB.Exec(t, c.sql)
			assert.Contains(t, findings(t, s), c.finding)
		})
	}
}

func TestACutIsStillFoundAfterFeatregWritesOn(t *testing.T) {
	s := withHistory(t, testkit.MySQL(t))
	s.Person("newcomer", "viewer")
	end := verified(t, s).End
	s.DB.Exec(t, "DELETE FROM featreg_audit WHERE id = ?", end.ID)
	s.Person("another", "viewer")
	assert.Equal(t, findings(t, s), fmt.Sprintf("audit entry %d is missing", end.ID))
}

func TestOnlyAnAnchorFindsALogRewrittenWithItsHashes(t *testing.T) {
	s := withHistory(t, testkit.SQLite(t))
	before := verified(t, s).End
	s.Person("newcomer", "viewer")
	anchor := verified(t, s).End

	forged := store.AuditEntry{ID: anchor.ID, Actor: "nobody"}
	forged.Hash = forged.HashAfter(before.Hash)
	s.DB.Exec(t, `UPDATE featreg_audit SET at = 0, actor = 'nobody', action = '', subject = '', detail = '', hash = ?
		WHERE id = ?`, forged.Hash, anchor.ID)
	s.DB.Exec(t, "UPDATE featreg_state SET audit_hash = ?", forged.Hash)

	assert.Equal(t, findings(t, s, before), "")
	assert.HasPrefix(t, findings(t, s, anchor), "the audit log lacks the anchor "+anchor.String())
}
