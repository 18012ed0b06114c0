package registry_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// ownTables creates the three tables as a site might have, with more columns for t_feature_datasource.
func ownTables(t *testing.T, db *testkit.Database, moreColumns string) {
	t.Helper()
	db.Exec(t, "CREATE TABLE t_feature_datasource (source_id INT, source_type INT, source_config TEXT"+moreColumns+")")
	db.Exec(t, "CREATE TABLE t_feature_config (FEATURE_ID VARCHAR(20), source_id INT, feature_config JSON)")
	db.Exec(t, `CREATE TABLE t_feature_register (register_id INT, feature_id INT, register_type INT, key_type INT,
		key_prefix CHAR(8), key_suffix VARCHAR(8), map_func VARCHAR(64), register_config TEXT)`)
}

func TestTablesThatCannotBeWrittenSafelyGetAMessageThatSaysWhatToDo(t *testing.T) {
	const toView = "RENAME TABLE t_feature_config TO real_config; " +
		"CREATE VIEW t_feature_config AS SELECT * FROM real_config"
	for harm, advice := range map[string]string{
		"ALTER TABLE t_feature_register DROP COLUMN key_suffix": "no column key_suffix",
		"ALTER TABLE t_feature_config ENGINE = MyISAM":          "ENGINE = InnoDB",
		"DROP TABLE t_feature_register":                         "--register-schema",
		toView:                                                  "is a view",
	} {
		db := testkit.MySQL(t)
		ownTables(t, db, "")
		db.Exec(t, harm)
		reg := assert.Must(services.Open(t.Context(), services.Config{DatabaseURL: db.URL}))(t)
		assert.Refused(t, reg.Load(t.Context()), models.Unavailable, advice)
		assert.NoError(t, reg.Close())
	}
}

func TestRowsThatShareAnIDAreReportedAndLeftAlone(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		ownTables(t, db, "")
		db.Exec(t, `INSERT INTO t_feature_datasource
			VALUES (1, 3, '{"clientId":"a"}'), (1, 3, '{"clientId":"b"}'), (NULL, 3, '{}')`)
		s := site.On(t, db, services.Config{})
		assert.Must(s.Drift(t.Context(), s.Viewer))(t)

		assert.Equal(t, problems(t, s), "datasource 1 error shared_id\ndatasource 0 error unusable_id")
		assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, source(1, "c"))), models.Invalid, "2 rows")
		_, err := propose(t, s, s.Owner, site.Delete(models.Datasource, 1))
		assert.Refused(t, err, models.Invalid, "2 rows")
	})
}

func TestASitesOwnColumnsCanBeSetAndComeBackAfterARevert(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		ownTables(t, db, ", `group` VARCHAR(9) NOT NULL, owner VARCHAR(9), weight DECIMAL(5,2), since DATE, raw BLOB")
		s := site.On(t, db, services.Config{})
		assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, source(1, "a"))), models.Invalid, "group is required")

		s.Published(site.Put(models.Datasource, 1, `{"source_type": 3, "source_config": {"clientId": "a"},
			"owner": "featreg's",
			"group": "g", "column:owner": "site's", "weight": 1.25, "since": "2024-02-29", "raw": {"base64": "/wA="}}`))
		const dump = "SELECT `group`, owner, weight, CAST(since AS CHAR), HEX(raw) FROM t_feature_datasource"
		const want = "g|site's|1.25|2024-02-29|FF00"
		assert.Equal(t, rows(t, db, dump), want)

		deletion := s.Published(site.Delete(models.Datasource, 1))
		s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, deletion.Revision))(t))
		assert.Equal(t, rows(t, db, dump), want)
	})
}

func TestUnusualColumnTypesHoldExactlyOrRefuse(t *testing.T) {
	db := testkit.MySQL(t)
	ownTables(t, db, ", stage ENUM('test','prod') DEFAULT 'test', live BIT(1), note VARCHAR(9) CHARSET gbk, "+
		"legacy VARCHAR(9) CHARSET latin1, weight DECIMAL(5,2)")
	s := site.On(t, db, services.Config{})
	s.Published(site.Clicks()...)
	s.Published(site.Put(models.Datasource, 12, `{"stage": "prod", "live": 1, "note": "画像", "legacy": "é"}`))
	assert.Equal(t, rows(t, db, "SELECT stage, live + 0, note, legacy FROM t_feature_datasource"), "prod|1|画像|é")
	assert.Equal(t, len(assert.Must(s.Drift(t.Context(), s.Viewer))(t)), 0)

	for value, why := range map[string]string{
		`{"stage": "PROD"}`: "one of test, prod", `{"live": 2}`: "from 0 to 1", `{"note": "한"}`: "gbk",
		`{"legacy": "画"}`: "latin1", `{"weight": 1.255}`: "exactly",
	} {
		_, err := propose(t, s, s.Owner, site.Put(models.Datasource, 12, value))
		assert.Refused(t, err, models.Invalid, why)
	}
	_, err := propose(t, s, s.Owner, site.Put(models.Registration, 500231, `{"key_prefix": "u "}`))
	assert.Refused(t, err, models.Invalid, "would drop")
}

func TestAValueThatATriggerAltersIsNotPublished(t *testing.T) {
	db := testkit.MySQL(t)
	s := site.On(t, db, services.Config{})
	db.Exec(t, "CREATE TRIGGER shout BEFORE INSERT ON t_feature_register FOR EACH ROW "+
		"SET NEW.key_prefix = UPPER(NEW.key_prefix)")
	change := s.Approved(s.Proposed(site.Clicks()...))
	_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.Refused(t, err, models.Invalid, "key_prefix")
	assert.Equal(t, rows(t, db, "SELECT * FROM t_feature_datasource"), "")
}

func TestASitesForeignKeysHoldThroughAPublish(t *testing.T) {
	db := testkit.MySQL(t)
	s := site.On(t, db, services.Config{})
	db.Exec(t, `ALTER TABLE t_feature_config ADD FOREIGN KEY (source_id) REFERENCES t_feature_datasource (source_id);
		ALTER TABLE t_feature_register ADD FOREIGN KEY (feature_id) REFERENCES t_feature_config (feature_id)`)
	ops := site.Clicks()
	slices.Reverse(ops)
	s.Shipped(assert.Must(s.Revert(t.Context(), s.Owner, s.Published(ops...).Revision))(t))
	assert.Equal(t, rows(t, db, "SELECT * FROM t_feature_datasource"), "")
}

func TestFeatregsOwnTablesCarryItsName(t *testing.T) {
	db := testkit.MySQL(t)
	site.On(t, db, services.Config{})
	names := strings.Fields(rows(t, db, "SHOW TABLES"))
	others := slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, "featreg_") })
	assert.Equal(t, fmt.Sprint(others), "[t_feature_config t_feature_datasource t_feature_register]")
}
