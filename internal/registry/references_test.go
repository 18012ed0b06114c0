package registry_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// withSpares publishes the clicks, and source 13 and feature 7, which nothing refers to.
func withSpares(t *testing.T, db *testkit.Database) *site.Site {
	t.Helper()
	s := site.On(t, db, services.Config{})
	s.Published(append(site.Clicks(), source(13, "spare"),
		site.Put(models.Feature, 7, `{"source_id": 12, "feature_config": {"field": "spare"}}`))...)
	return s
}

func registerWithSQL(feature, registerType int64) string {
	return fmt.Sprintf("INSERT INTO t_feature_register VALUES (900, %d, %d, 1, 'x_', '', 'double', '{}')",
		feature, registerType)
}

func TestReferencesAreCheckedAgainstTheTablesAsTheyAre(t *testing.T) {
	const deleteFeature = "DELETE FROM t_feature_config WHERE feature_id = 7"
	for name, test := range map[string]struct {
		sql  string
		op   models.Op
		says string
	}{
		"a registration was added": {
			sql: registerWithSQL(7, 0), op: site.Delete(models.Feature, 7),
			says: "rows of t_feature_register that were written with SQL use it: 900",
		},
		"a feature was moved": {
			sql:  "UPDATE t_feature_config SET source_id = 13 WHERE feature_id = 7",
			op:   site.Delete(models.Datasource, 13),
			says: "rows of t_feature_config that were written with SQL use it: 7",
		},
		"the feature of a new registration was deleted": {
			sql:  deleteFeature,
			op:   site.Put(models.Registration, 8, `{"feature_id": 7, "key_type": 1, "key_prefix": "v_"}`),
			says: "feature 7, whose row was deleted with SQL",
		},
		"the new feature of a registration was deleted": {
			sql: deleteFeature, op: site.Put(models.Registration, 500231, `{"feature_id": 7}`),
			says: "feature 7, whose row was deleted with SQL",
		},
		"the source of a new feature was deleted": {
			sql:  "DELETE FROM t_feature_datasource WHERE source_id = 13",
			op:   site.Put(models.Feature, 8, `{"source_id": 13, "feature_config": {"field": "new"}}`),
			says: "data source 13, whose row was deleted with SQL",
		},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
				s, ctx := withSpares(t, db), t.Context()
				approved := s.Approved(s.Proposed(test.op))
				proposal := models.Proposal{Title: "A draft", Ops: []models.Op{test.op}, Draft: true}
				draft := assert.Must(s.Propose(ctx, s.Owner, proposal))(t)
				db.Exec(t, test.sql)

				_, err := s.Publish(ctx, s.Owner, approved.ID, models.Publication{})
				assert.Refused(t, err, models.Invalid, test.says)
				assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, test.op)), models.Invalid, test.says)
				assert.Refused(t, assert.ErrorOf(s.Submit(ctx, s.Owner, draft.ID)), models.Invalid, test.says)
				plan := assert.Must(s.Plan(ctx, s.Viewer, proposal.Ops))(t)
				assert.Contains(t, plan.Checks[0].Message.String(), test.says)
				assert.HasPrefix(t, plan.Checks[0].Path, "ops[0]")
				assert.Equal(t, assert.Must(s.Change(ctx, s.Owner, approved.ID))(t).Can.Publish, false)

				s.Shipped(assert.Must(s.PutBackDrift(ctx, s.Owner, nil))(t))
				assert.Must(s.Publish(ctx, s.Owner, approved.ID, models.Publication{}))(t)
			})
		})
	}
}

func TestALargeDeleteSeesARowThatWasAddedWithSQL(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		release := s.Published(site.Many(1000)...)
		db.Exec(t, registerWithSQL(site.FirstFeature+999, 0))
		_, err := s.Revert(t.Context(), s.Owner, release.Revision)
		assert.Refused(t, err, models.Invalid, "feature 1001000", "use it: 900")
	})
}

func TestARowWithoutAUsableIDStillHoldsItsFeature(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		ownTables(t, db, "")
		s := withSpares(t, db)
		db.Exec(t, "INSERT INTO t_feature_register (register_id, feature_id, register_type) VALUES (NULL, 7, 0)")
		_, err := propose(t, s, s.Owner, site.Delete(models.Feature, 7))
		assert.Refused(t, err, models.Invalid, "use it: null")
	})
}

func TestOnlyAReferenceThatTheChangeBreaksStopsIt(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s, ctx := withSpares(t, db), t.Context()

		// LOCAL_FILL reads no feature, whatever its feature_id says.
		db.Exec(t, registerWithSQL(7, s.Assumptions().LocalFill))
		s.Published(site.Delete(models.Feature, 7))

		// Two rows that were added with SQL can go together, but the feature cannot go alone.
		db.Exec(t, `INSERT INTO t_feature_config VALUES (7, 12, '{"field":"back"}')`)
		db.Exec(t, "UPDATE t_feature_register SET register_type = 0 WHERE register_id = 900")
		_, err := s.PutBackDrift(ctx, s.Owner, []models.Ref{{Kind: models.Feature, ID: 7}})
		assert.Refused(t, err, models.Invalid, "use it: 900")
		s.Shipped(assert.Must(s.PutBackDrift(ctx, s.Owner, nil))(t))

		// A reference that was broken already does not block another edit of its row.
		db.Exec(t, "DELETE FROM t_feature_config WHERE feature_id = 100231")
		s.Published(site.Put(models.Registration, 500231, `{"key_prefix": "v_"}`))
	})
}
