package registry_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAFailedPublishLeavesNothingBehind(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := site.On(t, db, services.Config{})
		change := s.Approved(s.Proposed(site.Clicks()...))
		fail := "BEGIN SELECT RAISE(ABORT, 'closed for stocktaking'); END"
		if db.Schema != "" {
			fail = "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'closed for stocktaking'"
		}
		const everything = `SELECT (SELECT COUNT(*) FROM t_feature_datasource), (SELECT COUNT(*) FROM t_feature_config),
			(SELECT COUNT(*) FROM t_feature_register), (SELECT COUNT(*) FROM featreg_releases),
			(SELECT COUNT(*) FROM featreg_versions),
			(SELECT COUNT(*) FROM featreg_audit WHERE action = 'change.published')`
		heard := 0
		s.Observe(func(a state.Advance) { heard += len(a.Releases) })

		// The first is written after two of the rows, and the second after everything else.
		for _, table := range []string{"t_feature_register", "featreg_audit"} {
			db.Exec(t, "CREATE TRIGGER closed BEFORE INSERT ON "+table+" FOR EACH ROW "+fail)
			_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
			assert.ErrorContains(t, err, "stocktaking")
			assert.Equal(t, rows(t, db, everything), "0|0|0|0|0|0")
			assert.Equal(t, heard, 0)
			db.Exec(t, "DROP TRIGGER closed")
		}

		assert.Equal(t, assert.Must(s.Publish(t.Context(), s.Owner, change.ID, models.Publication{}))(t).Revision, 1)
		assert.Equal(t, rows(t, db, everything), "1|1|1|1|3|1")
		assert.Equal(t, heard, 1)
	})
}

func TestRevisionsHaveNoGapsAndFollowCommitOrderAcrossReplicas(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		replicas := []*site.Site{site.On(t, db, services.Config{}), site.On(t, db, services.Config{})}
		var heard []int64
		replicas[0].Observe(func(a state.Advance) {
			for _, released := range a.Releases {
				heard = append(heard, released.Release.Revision)
			}
		})
		replicas[0].Published(source(1, "first"))

		const count = 12
		var changes [count]int64
		for i := range changes {
			changes[i] = replicas[0].Approved(replicas[0].Proposed(source(int64(10+i/2), fmt.Sprint("client-", i)))).ID
		}
		var group sync.WaitGroup
		for i, id := range changes { // each pair wants one id, so half of them fail
			group.Go(func() {
				s := replicas[i%2]
				_, err := s.Publish(t.Context(), s.Owner, id, models.Publication{})
				if err != nil && models.CodeOf(err) != models.Conflicting {
					t.Error(err)
				}
			})
		}
		group.Wait()

		assert.NoError(t, replicas[0].Sync(t.Context()))
		assert.Equal(t, fmt.Sprint(heard), "[1 2 3 4 5 6 7]")
		assert.Equal(t, rows(t, db, "SELECT COUNT(*), MAX(revision) FROM featreg_releases"), "7|7")
	})
}

func TestAReadAfterAPublishSeesItOnEveryReplica(t *testing.T) {
	db := testkit.MySQL(t)
	writer, reader := site.On(t, db, services.Config{}), site.On(t, db, services.Config{})
	token := writer.Token(writer.Viewer)
	for i := range 20 {
		clientID := fmt.Sprint("client-", i)
		writer.Published(source(1, clientID))
		actor := assert.Must(reader.ByToken(t.Context(), token, ""))(t)
		ref := models.Ref{Kind: models.Datasource, ID: 1}
		seen := assert.Must(reader.Item(t.Context(), actor, ref, state.Latest))(t)
		assert.Equal(t, seen.Title(), clientID)
	}
}

func TestTheLaterOfTwoEditsIsAConflictWithBothSides(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	first := s.Approved(s.Proposed(site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk14"}}`)))
	addTTL := site.Put(models.Feature, 100231, `{"feature_config": {"field": "clk7", "ttl": 60}}`)
	second := s.Approved(s.Proposed(addTTL))
	assert.Must(s.Publish(t.Context(), s.Owner, first.ID, models.Publication{}))(t)

	_, err := s.Publish(t.Context(), s.Owner, second.ID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "feature 100231")
	conflict := assert.Must(s.Change(t.Context(), s.Owner, second.ID))(t).Conflicts[0]
	assert.Equal(t, conflict.Current.Text(models.ColFeatureConfig), `{"field":"clk14"}`)
	assert.Equal(t, conflict.Proposed.Text(models.ColFeatureConfig), `{"field":"clk7","ttl":60}`)

	rebased := assert.Must(s.Rebase(t.Context(), s.Owner, second.ID, second.Version))(t)
	assert.Equal(t, rebased.Status, models.InReview)
	s.Shipped(rebased)
	assert.Equal(t, rows(t, s.DB, "SELECT feature_config FROM t_feature_config"), `{"field":"clk14","ttl":60}`)
}

func TestAnOperationOnAnOlderRevisionIsAConflictAtOnce(t *testing.T) {
	s := site.New(t)
	s.Published(site.Clicks()...)
	s.Published(site.Put(models.Registration, 500231, `{"map_func": "long"}`))
	stale := site.Put(models.Registration, 500231, `{"map_func": "string", "revision": 1}`)
	assert.Refused(t, assert.ErrorOf(propose(t, s, s.Owner, stale)), models.Conflicting, "registration 500231")
}

func TestChecksRunAgainAtThePublish(t *testing.T) {
	s := site.New(t)
	s.Published(source(1, "soon-gone"))
	change := s.Approved(s.Proposed(site.Put(models.Feature, 7, `{"source_id": 1, "feature_config": {"field": "f"}}`)))
	s.Published(site.Delete(models.Datasource, 1))
	_, err := s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.Refused(t, err, models.Invalid, "feature 7", "does not exist")
}

func TestAChangeIsPublishedOnce(t *testing.T) {
	s := site.New(t)
	release := s.Published(site.Clicks()...)
	_, err := s.Publish(t.Context(), s.Owner, release.ChangeID, models.Publication{})
	assert.Refused(t, err, models.Conflicting, "published")
}

func TestAMetadataReleaseLeavesTheRowsAndTheCursorAlone(t *testing.T) {
	s, _ := site.Legacy(t)
	var cursors []models.Cursor
	s.Observe(func(a state.Advance) { cursors = append(cursors, a.Cursor) })
	before := rows(t, s.DB, "SELECT * FROM t_feature_config")

	release := s.Published(site.Put(models.Feature, 100001, `{"description": "Clicks 😀", "tags": ["core"]}`))

	assert.Equal(t, release.MetadataOnly, true)
	assert.Equal(t, rows(t, s.DB, "SELECT * FROM t_feature_config"), before)
	assert.Equal(t, cursors[1], cursors[0])
	assert.Equal(t, item(t, s, models.Feature, 100001).Meta.Description, "Clicks 😀")
}

func TestAnEmergencyPublishStaysFlaggedUntilSomeoneElseReviewsIt(t *testing.T) {
	s := site.New(t)
	ctx := t.Context()
	change := s.Proposed(site.Clicks()...)
	emergency := models.Publication{Emergency: true, Reason: "The model is blind"}
	assert.Refused(t, assert.ErrorOf(s.Publish(ctx, s.Reviewer, change.ID, emergency)), models.Forbidden)
	_, err := s.Publish(ctx, s.Admin, change.ID, models.Publication{Emergency: true, Reason: " "})
	assert.Refused(t, err, models.Invalid, "reason")

	release := assert.Must(s.Publish(ctx, s.Admin, change.ID, emergency))(t)
	assert.Equal(t, assert.Must(s.Releases(ctx, s.Viewer, true, state.Window{}))(t).Total, 1)
	assert.Refused(t, assert.ErrorOf(s.SignOff(ctx, s.Admin, release.Revision, "")), models.Forbidden)
	assert.Equal(t, assert.Must(s.SignOff(ctx, s.Reviewer, release.Revision, "Fine"))(t).SignedOffBy, "reviewer")
	assert.Equal(t, assert.Must(s.Releases(ctx, s.Viewer, true, state.Window{}))(t).Total, 0)
}

// source puts a Redis source.
func source(id int64, clientID string) models.Op {
	return site.Put(models.Datasource, id, `{"source_type": 3, "source_config": {"clientId": "`+clientID+`"}}`)
}
