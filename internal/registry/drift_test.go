package registry_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// editWithSQL changes a feature, deletes another and adds a third, in the legacy tables.
const editWithSQL = `UPDATE t_feature_config SET feature_config = '{"field":"clk_31d"}' WHERE feature_id = 100002;
	DELETE FROM t_feature_config WHERE feature_id = 300003;
	INSERT INTO t_feature_config (feature_id, source_id, feature_config) VALUES (100009, 1, '{"field":"by_hand"}')`

const legacyFeatures = "SELECT feature_id, source_id, feature_config, feature_desc FROM t_feature_config ORDER BY 1"

func featureRef(id int64) models.Ref { return models.Ref{Kind: models.Feature, ID: id} }

func driftLines(drifts []models.Drift) string {
	var lines []string
	for _, drift := range drifts {
		line := fmt.Sprint(drift.Kind, " ", drift.ID)
		switch {
		case drift.Published == nil:
			line += " added"
		case drift.Found == nil:
			line += " deleted"
		default:
			var diffs strings.Builder
			for _, diff := range drift.Diff {
				fmt.Fprintf(&diffs, " %s: %s>%s", diff.Field, diff.Before, diff.After)
			}
			line += diffs.String()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func driftNow(t *testing.T, s *site.Site) string {
	t.Helper()
	return driftLines(assert.Must(s.Drift(t.Context(), s.Viewer))(t))
}

// awaitDrift waits for a comparison that nobody asked for.
func awaitDrift(t *testing.T, s *site.Site, want string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		drifts, _, err := s.LastDrift(s.Viewer)
		if err != nil {
			return err
		}
		if got := driftLines(drifts); got != want {
			return fmt.Errorf("the last scan found %q, want %q", got, want)
		}
		return nil
	})
}

const driftOfEditWithSQL = `feature 100002 feature_config.field: "clk_30d">"clk_31d"
feature 100009 added
feature 300003 deleted`

func TestDriftShowsRowsAddedChangedAndDeletedWithSQL(t *testing.T) {
	s, registerSchema := site.Legacy(t)
	assert.Equal(t, driftNow(t, s), "")

	s.DB.Exec(t, editWithSQL)
	// The database's collation calls the first two the same as before.
	s.DB.Exec(t, "USE "+registerSchema+`; UPDATE t_feature_register SET key_prefix = 'U_' WHERE register_id = 500001;
		UPDATE t_feature_register SET key_prefix = 'u_ ' WHERE register_id = 500002;
		UPDATE t_feature_register SET key_suffix = NULL, scene = 'push' WHERE register_id = 500003; USE `+s.DB.Schema)

	assert.Equal(t, driftNow(t, s), driftOfEditWithSQL+`
registration 500001 key_prefix: "u_">"U_"
registration 500002 key_prefix: "u_">"u_ "
registration 500003 key_suffix: "">null scene: "detail">"push"`)
	assert.Equal(t, assert.Must(s.LastDriftOf(s.Viewer, featureRef(100002)))(t).Found.Title(), "clk_31d")
	assert.Equal(t, assert.Must(s.LastDriftOf(s.Viewer, featureRef(100001)))(t), nil)
	assert.Equal(t, item(t, s, models.Feature, 100002).Title(), "clk_30d")
	assert.Refused(t, assert.ErrorOf(s.Drift(t.Context(), s.Router)), models.Forbidden)
}

func TestDriftIsFoundOnATimerAndGoesWhenUndoneWithSQL(t *testing.T) {
	s := site.On(t, testkit.MySQL(t), services.Config{DriftInterval: 20 * time.Millisecond})
	s.Published(site.Clicks()...)

	s.DB.Exec(t, "UPDATE t_feature_register SET key_type = 2")
	awaitDrift(t, s, "registration 500231 key_type: 1>2")

	s.DB.Exec(t, "UPDATE t_feature_register SET key_type = 1")
	awaitDrift(t, s, "")
}

func TestDriftIgnoresReformattedJSONAndMaintainedColumns(t *testing.T) {
	s, _ := site.Legacy(t)

	s.DB.Exec(t, `UPDATE t_feature_config
		SET feature_config = '{ "ttl": 86400.0,\n "owner": "\\u0072ec", "field": "cate_pref" }'
		WHERE feature_id = 100003;
		UPDATE t_feature_datasource SET id = id + 100, create_time = NOW(), update_time = NOW()`)

	assert.Equal(t, driftNow(t, s), "")
	s.Published(site.Put(models.Feature, 100003, `{"feature_desc": "still publishable"}`))
	s.DB.Exec(t, `UPDATE t_feature_datasource
		SET source_config = REPLACE(source_config, '"bid":127525757991925097', '"bid":127525757991925098')`)
	assert.Equal(t, driftNow(t, s), "datasource 3 source_config.bid: 127525757991925097>127525757991925098")
}

func TestDriftOfASecretShowsWithoutEitherValue(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, "UPDATE t_feature_datasource SET source_config = REPLACE(source_config, '7Hq2', '9Zz9')")

	drifts := assert.Must(s.Drift(t.Context(), s.Viewer))(t)
	change := assert.Must(s.AdoptDrift(t.Context(), s.Owner, nil))(t)

	shown := string(assert.Must(json.Marshal([]any{drifts, change.Edits}))(t))
	assert.NotContains(t, shown, "example-only")
	assert.Equal(t, drifts[0].Diff[0].Field, "source_config.password")
	s.Shipped(change)
	const withNewSecret = "SELECT source_id FROM t_feature_datasource WHERE source_config LIKE '%example-only-9Zz9%'"
	assert.Equal(t, rows(t, s.DB, withNewSecret), "9")
}

func TestDriftStopsAPublishThatWouldOverwriteIt(t *testing.T) {
	s, _ := site.Legacy(t)
	bystander := site.Put(models.Feature, 200001, `{"feature_desc": "all or nothing"}`)
	var changes []*models.ChangeDetail
	for _, op := range []models.Op{
		site.Put(models.Feature, 100002, `{"feature_desc": "over an update"}`),
		site.Put(models.Feature, 300003, `{"feature_desc": "over a delete"}`),
		site.Put(models.Feature, 100009, `{"source_id": 1, "feature_config": {"field": "over_an_insert"}}`),
	} {
		changes = append(changes, s.Approved(s.Proposed(bystander, op)))
	}
	s.DB.Exec(t, editWithSQL)
	edited := rows(t, s.DB, legacyFeatures)

	for _, change := range changes {
		_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
		assert.Refused(t, err, models.Conflicting, "was edited with SQL")
		_, err = s.Publish(t.Context(), s.Admin, change.ID, models.Publication{Emergency: true, Reason: "outage"})
		assert.Refused(t, err, models.Conflicting, "was edited with SQL")
	}

	assert.Equal(t, rows(t, s.DB, legacyFeatures), edited)
	awaitDrift(t, s, driftOfEditWithSQL) // the refusal does not wait for the timer
	assert.Equal(t, assert.Must(s.Change(t.Context(), s.Owner, changes[0].ID))(t).Conflicts[0].Drifted, true)
	s.Shipped(assert.Must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))
	assert.Must(s.Publish(t.Context(), s.Owner, changes[0].ID, models.Publication{}))(t)
}

func TestDriftCommittedWhileThePublishRunsIsNotOverwritten(t *testing.T) {
	s := site.On(t, testkit.MySQL(t), services.Config{})
	s.Published(site.Clicks()...)
	change := s.Approved(s.Proposed(site.Put(models.Registration, 500231, `{"map_func": "string"}`)))
	byHand := assert.Must(s.DB.SQL.BeginTx(t.Context(), nil))(t)
	defer byHand.Rollback()
	assert.Must(byHand.ExecContext(t.Context(), "UPDATE t_feature_register SET map_func = 'long'"))(t)

	outcome := make(chan error, 1)
	go func() {
		_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
		outcome <- err
	}()
	testkit.Eventually(t, func() error {
		const waiting = "SELECT id FROM information_schema.processlist WHERE db = DATABASE() " +
			"AND id <> CONNECTION_ID() AND info LIKE '%FROM `t_feature_register` WHERE%'"
		if rows(t, s.DB, waiting) == "" {
			return errors.New("the publish has not reached the row")
		}
		return nil
	})
	assert.NoError(t, byHand.Commit())

	assert.Refused(t, <-outcome, models.Conflicting, "registration 500231 was edited with SQL")
	assert.Equal(t, rows(t, s.DB, "SELECT map_func FROM t_feature_register"), "long")
}

func TestDriftSurvivesAPublishOfMetadata(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, editWithSQL)

	s.Published(site.Put(models.Feature, 100002, `{"name": "clicks_30d"}`))

	assert.Equal(t, driftNow(t, s), driftOfEditWithSQL)
}

func TestDriftByASecondRowWithTheSameID(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, `ALTER TABLE t_feature_config DROP KEY uk_feature_id;
		INSERT INTO t_feature_config (feature_id, source_id, feature_config) VALUES (100002, 1, '{"field":"second"}')`)

	assert.Equal(t, driftNow(t, s), "feature 100002 COUNT(*): 1>2")
	_, err := s.PutBackDrift(t.Context(), s.Owner, nil)
	assert.Refused(t, err, models.Invalid, "2 rows of t_feature_config share this id")
}

func TestDriftIsNotANewColumnButItsLaterEditsAre(t *testing.T) {
	s, _ := site.Legacy(t)
	waiting := s.Approved(s.Proposed(site.Put(models.Feature, 100001, `{"feature_desc": "proposed before the ALTER"}`)))
	s.DB.Exec(t, editWithSQL+"; ALTER TABLE t_feature_config ADD COLUMN sla_ms INT NOT NULL DEFAULT 5 AFTER source_id")

	assert.Must(s.Publish(t.Context(), s.Owner, waiting.ID, models.Publication{}))(t)
	s.Published(site.Put(models.Feature, 200001, `{"sla_ms": 20}`))

	assert.Equal(t, driftNow(t, s), driftOfEditWithSQL)
	assert.Equal(t, item(t, s, models.Feature, 100001).Int("sla_ms"), 5)
	s.Shipped(assert.Must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))
	const slas = "SELECT sla_ms FROM t_feature_config WHERE feature_id IN (200001, 300003) ORDER BY feature_id"
	assert.Equal(t, rows(t, s.DB, slas), "20\n5")
	s.DB.Exec(t, "UPDATE t_feature_config SET sla_ms = 7 WHERE feature_id = 100001")
	assert.Equal(t, driftNow(t, s), "feature 100001 sla_ms: 5>7")
}

func TestDriftIsNeverAnotherReplicasPublish(t *testing.T) {
	db := testkit.MySQL(t)
	writer, watcher := site.On(t, db, services.Config{}), site.On(t, db, services.Config{})
	writer.Published(site.Clicks()...)
	done := make(chan struct{})
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer close(done)
	for range 3 {
		watchers.Go(func() {
			for {
				if drifts, err := watcher.Drift(t.Context(), watcher.Viewer); err != nil || len(drifts) > 0 {
					t.Error(err, driftLines(drifts))
					return
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}

	for i := range 10 {
		writer.Published(site.Put(models.Registration, 500231, fmt.Sprintf(`{"key_prefix": "u%d_"}`, i)))
	}
}
