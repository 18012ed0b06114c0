package registry_test

import (
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAnInvisibleColumnIsLikeAnyOther(t *testing.T) {
	db := testkit.MySQL(t)
	invisible := " INVISIBLE"
	if strings.HasPrefix(rows(t, db, "SELECT VERSION()"), "5.7") {
		invisible = "" // it has none
	}
	ownTables(t, db, ", note VARCHAR(9)"+invisible)
	s := site.On(t, db, services.Config{})
	const withNote = `{"source_type": 3, "source_config": {"clientId": "a"}, "note": "kept"}`
	s.Published(site.Put(models.Datasource, 1, withNote))

	deletion := s.Approved(s.Proposed(site.Delete(models.Datasource, 1)))
	db.Exec(t, "ALTER TABLE t_feature_datasource ADD later VARCHAR(9)"+invisible)
	db.Exec(t, "UPDATE t_feature_datasource SET later = 'too'")
	release := assert.Must(s.Publish(t.Context(), s.Owner, deletion.ID, models.Publication{}))(t)
	s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, release.Revision))(t))
	assert.Equal(t, rows(t, db, "SELECT note, later FROM t_feature_datasource"), "kept|too")
}

func TestATableThatBecameUnsafeAfterApprovalIsNotWritten(t *testing.T) {
	const rename = "RENAME TABLE t_feature_config TO real_config"
	for name, test := range map[string]struct{ harm, table, advice string }{
		"MyISAM":  {harm: "ALTER TABLE t_feature_config ENGINE = MyISAM", table: "t_feature_config", advice: "InnoDB"},
		"renamed": {harm: rename, table: "real_config", advice: "does not exist"},
		"view": {
			harm:  rename + "; CREATE VIEW t_feature_config AS SELECT * FROM real_config",
			table: "real_config", advice: "is a view",
		},
	} {
		t.Run(name, func(t *testing.T) {
			db := testkit.MySQL(t)
			s := site.On(t, db, services.Config{DriftInterval: time.Hour})
			s.Published(site.Clicks()...)
			change := s.Approved(s.Proposed(
				site.Put(models.Feature, 100231, `{"feature_config": {"field": "other"}}`),
				site.Put(models.Registration, 500231, `{"map_func": "long"}`)))
			// The registration, which is written after the feature, fails.
			db.Exec(t, "CREATE TRIGGER spoil BEFORE UPDATE ON t_feature_register FOR EACH ROW SET NEW.map_func = 'x'")
			db.Exec(t, test.harm)

			_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
			assert.Contains(t, rows(t, db, "SELECT feature_config FROM "+test.table), "clk7")
			assert.Refused(t, err, models.Unavailable, test.advice)
		})
	}
}

func TestFeatregDoesNotStartOnOwnTablesWithoutTransactions(t *testing.T) {
	db := testkit.MySQL(t)
	site.On(t, db, services.Config{})
	db.Exec(t, "ALTER TABLE featreg_audit ENGINE = MyISAM")
	_, err := services.Open(t.Context(), services.Config{DatabaseURL: db.URL})
	assert.Refused(t, err, models.Unavailable, "ALTER TABLE `featreg_audit` ENGINE = InnoDB")
}
