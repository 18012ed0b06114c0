package registry_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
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
	return driftLines(must(s.Drift(t.Context(), s.Viewer))(t))
}

// awaitDrift waits for a comparison that nobody asked for.
func awaitDrift(t *testing.T, s *site.Site, want string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		drifts, _, err := s.LastDrift(s.Viewer)
		if got := driftLines(drifts); got != want {
			return cmp.Or(err, fmt.Errorf("the last scan found %q, want %q", got, want))
		}
		return err
	})
}

const driftOfEditWithSQL = `feature 100002 feature_config.field: "clk_30d">"clk_31d"
feature 100009 added
feature 300003 deleted`

func TestDriftShowsRowsAddedChangedAndDeletedWithSQL(t *testing.T) {
	s, registerSchema := site.Legacy(t)
	equal(t, driftNow(t, s), "")

	s.DB.Exec(t, editWithSQL)
	// The database's collation calls the first two the same as before.
	s.DB.Exec(t, "USE "+registerSchema+`; UPDATE t_feature_register SET key_prefix = 'U_' WHERE register_id = 500001;
		UPDATE t_feature_register SET key_prefix = 'u_ ' WHERE register_id = 500002;
		UPDATE t_feature_register SET key_suffix = NULL, scene = 'push' WHERE register_id = 500003; USE `+s.DB.Schema)

	equal(t, driftNow(t, s), driftOfEditWithSQL+`
registration 500001 key_prefix: "u_">"U_"
registration 500002 key_prefix: "u_">"u_ "
registration 500003 key_suffix: "">null scene: "detail">"push"`)
	equal(t, must(s.LastDriftOf(s.Viewer, featureRef(100002)))(t).Found.Title(), "clk_31d")
	equal(t, must(s.LastDriftOf(s.Viewer, featureRef(100001)))(t), nil)
	equal(t, item(t, s, models.Feature, 100002).Title(), "clk_30d")
	refusal(s.Drift(t.Context(), s.Router))(t, models.Forbidden)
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

	s.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{ "ttl": 86400.0,\n "owner": "\\u0072ec", "field": "cate_pref" }' WHERE feature_id = 100003;
		UPDATE t_feature_datasource SET id = id + 100, create_time = NOW(), update_time = NOW()`)

	equal(t, driftNow(t, s), "")
	s.Published(site.Put(models.Feature, 100003, `{"feature_desc": "still publishable"}`))
	s.DB.Exec(t, `UPDATE t_feature_datasource SET source_config = REPLACE(source_config, '"bid":127525757991925097', '"bid":127525757991925098')`)
	equal(t, driftNow(t, s), "datasource 3 source_config.bid: 127525757991925097>127525757991925098")
}

func TestDriftOfASecretShowsWithoutEitherValue(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, "UPDATE t_feature_datasource SET source_config = REPLACE(source_config, '7Hq2', '9Zz9')")

	drifts := must(s.Drift(t.Context(), s.Viewer))(t)
	change := must(s.AdoptDrift(t.Context(), s.Owner, nil))(t)

	if shown := string(must(json.Marshal([]any{drifts, change.Edits}))(t)); strings.Contains(shown, "example-only") {
		t.Fatal(shown)
	}
	equal(t, drifts[0].Diff[0].Field, "source_config.password")
	s.Shipped(change)
	equal(t, rows(t, s.DB, "SELECT source_id FROM t_feature_datasource WHERE source_config LIKE '%example-only-9Zz9%'"), "9")
}

func TestAdoptedDriftIsReviewedAndLeavesTheTablesAlone(t *testing.T) {
	s, _ := site.Legacy(t)
	s.Published(site.Put(models.Feature, 100002, `{"name": "clicks_30d", "team": "ads"}`))
	s.DB.Exec(t, editWithSQL)
	before := rows(t, s.DB, "CHECKSUM TABLE t_feature_config EXTENDED")

	refusal(s.AdoptDrift(t.Context(), s.Viewer, nil))(t, models.Forbidden)
	refusal(s.AdoptDrift(t.Context(), s.Person("outsider", "owner@default"), nil))(t, models.Forbidden, "ads")
	change := must(s.AdoptDrift(t.Context(), s.Owner, nil))(t)
	equal(t, must(s.AdoptDrift(t.Context(), s.Owner, nil))(t).ID, change.ID)
	refusal(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{}))(t, models.Conflicting, "approvals")
	equal(t, driftNow(t, s), driftOfEditWithSQL)

	equal(t, s.Shipped(change).Tally, models.Tally{Added: 1, Changed: 1, Deleted: 1})

	left, _, _ := s.LastDrift(s.Viewer)
	equal(t, driftLines(left)+driftNow(t, s), "")
	equal(t, rows(t, s.DB, "CHECKSUM TABLE t_feature_config EXTENDED"), before)
	adopted := item(t, s, models.Feature, 100002)
	equal(t, adopted.Meta.Name+" "+adopted.Text(models.ColFeatureConfig), `clicks_30d {"field":"clk_31d"}`)
	refusal(s.AdoptDrift(t.Context(), s.Owner, nil))(t, models.Conflicting, "nothing has drifted")
}

func TestDriftThatBreaksRulesCanBeAdoptedAndPutBack(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, `UPDATE t_feature_config SET feature_config = '{broken' WHERE feature_id = 100002;
		DELETE FROM t_feature_datasource WHERE source_id = 2;
		UPDATE t_feature_config SET source_id = 1 WHERE feature_id = 800001`)

	s.Shipped(must(s.PutBackDrift(t.Context(), s.Owner, []models.Ref{featureRef(800001)}))(t))
	s.Shipped(must(s.AdoptDrift(t.Context(), s.Owner, nil))(t))

	equal(t, driftNow(t, s), "")
	for _, want := range []string{"100002 error invalid_json", "200001 error missing_reference", "800001 error missing_reference"} {
		if got := problems(t, s); !strings.Contains(got, want) {
			t.Fatalf("%s is not among:\n%s", want, got)
		}
	}
}

func TestDriftIsPutBackAfterReview(t *testing.T) {
	s, _ := site.Legacy(t)
	published := rows(t, s.DB, legacyFeatures)
	s.DB.Exec(t, editWithSQL)

	refusal(s.PutBackDrift(t.Context(), s.Owner, []models.Ref{featureRef(100001)}))(t, models.Conflicting, "100001 has not drifted")
	one := must(s.PutBackDrift(t.Context(), s.Owner, []models.Ref{featureRef(100009)}))(t)
	equal(t, driftNow(t, s), driftOfEditWithSQL)
	s.Shipped(one)
	awaitDrift(t, s, strings.Replace(driftOfEditWithSQL, "feature 100009 added\n", "", 1))
	s.Shipped(must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))

	equal(t, rows(t, s.DB, legacyFeatures), published)
	equal(t, driftNow(t, s), "")
	equal(t, driftNow(t, site.On(t, s.DB, services.Config{})), "")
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
		refusal(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{}))(t, models.Conflicting, "was edited with SQL")
		refusal(s.Publish(t.Context(), s.Admin, change.ID, models.Publication{Emergency: true, Reason: "outage"}))(t, models.Conflicting, "was edited with SQL")
	}

	equal(t, rows(t, s.DB, legacyFeatures), edited)
	awaitDrift(t, s, driftOfEditWithSQL) // the refusal does not wait for the timer
	equal(t, must(s.Change(t.Context(), s.Owner, changes[0].ID))(t).Conflicts[0].Drifted, true)
	s.Shipped(must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))
	must(s.Publish(t.Context(), s.Owner, changes[0].ID, models.Publication{}))(t)
}

func TestDriftCommittedWhileThePublishRunsIsNotOverwritten(t *testing.T) {
	s := site.On(t, testkit.MySQL(t), services.Config{})
	s.Published(site.Clicks()...)
	change := s.Approved(s.Proposed(site.Put(models.Registration, 500231, `{"map_func": "string"}`)))
	byHand := must(s.DB.SQL.BeginTx(t.Context(), nil))(t)
	defer byHand.Rollback()
	must(byHand.ExecContext(t.Context(), "UPDATE t_feature_register SET map_func = 'long'"))(t)

	outcome := make(chan error, 1)
	go func() {
		_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
		outcome <- err
	}()
	testkit.Eventually(t, func() error {
		if rows(t, s.DB, "SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE '%FROM `t_feature_register` WHERE%'") == "" {
			return errors.New("the publish has not reached the row")
		}
		return nil
	})
	site.Check(t, byHand.Commit())

	refusal(0, <-outcome)(t, models.Conflicting, "registration 500231 was edited with SQL")
	equal(t, rows(t, s.DB, "SELECT map_func FROM t_feature_register"), "long")
}

func TestDriftThatMovesAgainVoidsItsSettlement(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, editWithSQL)
	adoption := s.Approved(must(s.AdoptDrift(t.Context(), s.Owner, nil))(t))
	putBack := s.Approved(must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))

	s.DB.Exec(t, "UPDATE t_feature_config SET feature_desc = 'unreviewed' WHERE feature_id = 100002")

	for _, change := range []*models.ChangeDetail{adoption, putBack} {
		refusal(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{}))(t, models.Conflicting, "100002 was edited with SQL")
	}
}

func TestDriftSurvivesAPublishOfMetadata(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, editWithSQL)

	s.Published(site.Put(models.Feature, 100002, `{"name": "clicks_30d"}`))

	equal(t, driftNow(t, s), driftOfEditWithSQL)
}

func TestDriftByASecondRowWithTheSameID(t *testing.T) {
	s, _ := site.Legacy(t)
	s.DB.Exec(t, `ALTER TABLE t_feature_config DROP KEY uk_feature_id;
		INSERT INTO t_feature_config (feature_id, source_id, feature_config) VALUES (100002, 1, '{"field":"twin"}')`)

	equal(t, driftNow(t, s), "feature 100002 COUNT(*): 1>2")
	refusal(s.PutBackDrift(t.Context(), s.Owner, nil))(t, models.Invalid, "2 rows of t_feature_config share this id")
}

func TestDriftIsNotANewColumnButItsLaterEditsAre(t *testing.T) {
	s, _ := site.Legacy(t)
	waiting := s.Approved(s.Proposed(site.Put(models.Feature, 100001, `{"feature_desc": "proposed before the ALTER"}`)))
	s.DB.Exec(t, editWithSQL+"; ALTER TABLE t_feature_config ADD COLUMN sla_ms INT NOT NULL DEFAULT 5 AFTER source_id")

	must(s.Publish(t.Context(), s.Owner, waiting.ID, models.Publication{}))(t)
	s.Published(site.Put(models.Feature, 200001, `{"sla_ms": 20}`))

	equal(t, driftNow(t, s), driftOfEditWithSQL)
	equal(t, item(t, s, models.Feature, 100001).Int("sla_ms"), 5)
	s.Shipped(must(s.PutBackDrift(t.Context(), s.Owner, nil))(t))
	equal(t, rows(t, s.DB, "SELECT sla_ms FROM t_feature_config WHERE feature_id IN (200001, 300003) ORDER BY feature_id"), "20\n5")
	s.DB.Exec(t, "UPDATE t_feature_config SET sla_ms = 7 WHERE feature_id = 100001")
	equal(t, driftNow(t, s), "feature 100001 sla_ms: 5>7")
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
