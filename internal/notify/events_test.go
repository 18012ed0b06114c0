package notify_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func summaryOf(r receiver.Request) string {
	event := r.Event()
	path := strings.TrimPrefix(event.Data.URL, publicURL)
	return fmt.Sprint(event.Type, " ", event.Data.Status, " ", event.Data.Actor, " ", path, " ", event.Data.Detail)
}

func TestAChangesLifeArrivesSignedAndInOrder(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f := sending(t, db)
		hook := receiver.New(t)
		ctx := t.Context()
		endpoint := hook.Endpoint("all")
		id := f.add(endpoint)

		draft := models.Proposal{Title: "Add clicks", Ops: site.Clicks(), Draft: true}
		change := assert.Must(f.Propose(ctx, f.Owner, draft))(t)
		assert.Must(f.Submit(ctx, f.Owner, change.ID))(t)
		assert.Must(f.Comment(ctx, f.Reviewer, change.ID, "looking"))(t)
		assert.Must(f.Reject(ctx, f.Reviewer, change.ID, models.Review{Version: 1, Comment: "not yet"}))(t)
		f.Shipped(assert.Must(f.Amend(ctx, f.Owner, change.ID, models.Amendment{Version: 1}))(t))
		urgent := f.propose("Hotfix", "", source(2, "ads"))
		assert.Must(f.Publish(ctx, f.Admin, urgent.ID, models.Publication{Emergency: true, Reason: "outage"}))(t)

		log := f.awaitLog(id, "sent sent sent sent sent sent sent")
		requests := hook.Requests()
		assert.Equal(t, each(requests, summaryOf), []string{
			"review.requested in_review owner /changes/1 ",
			"review.decided rejected reviewer /changes/1 not yet",
			"review.requested in_review owner /changes/1 ",
			"review.decided approved reviewer /changes/1 ",
			"release.published published owner /releases/1 ",
			"review.requested in_review owner /changes/2 ",
			"release.emergency published admin /releases/2 outage",
		})
		verifier := assert.Must(standardwebhooks.NewWebhook(endpoint.Secret))(t)
		for i, request := range requests {
			assert.NoError(t, verifier.Verify(request.Body, request.Header))
			assert.Equal(t, request.Header.Get("webhook-id"), log[i].MessageID)
		}
	})
}

func TestFiltersPickTeamsAndEvents(t *testing.T) {
	t.Parallel()
	f := idle(t, testkit.SQLite(t))
	hook := receiver.New(t)
	f.Published(source(1, "ads"), source(2, "search"))
	ads := hook.Endpoint("ads")
	ads.Teams = []string{"Ads"}
	off := hook.Endpoint("off")
	off.Disabled = true
	adsID := f.add(ads)
	releasesID := f.add(hook.Endpoint("releases", models.TopicPublished))
	offID := f.add(off)

	f.Published(source(3, "search"))
	both := f.propose("Both", "", source(4, "ads"), source(5, "search"))
	assert.Must(f.Publish(t.Context(), f.Admin, both.ID, models.Publication{Emergency: true, Reason: "outage"}))(t)

	topicsOf := func(endpoint int64) []models.Topic { return each(f.deliveries(endpoint), topicOf) }
	assert.Equal(t, topicsOf(adsID), []models.Topic{models.TopicReviewRequested, models.TopicEmergency})
	assert.Equal(t, topicsOf(releasesID), []models.Topic{models.TopicPublished, models.TopicEmergency})
	assert.Len(t, f.deliveries(offID), 0)
}

func TestNothingIsSentForARolledBackPublish(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f := sending(t, db)
		hook := receiver.New(t)
		id := f.add(hook.Endpoint("releases", models.TopicPublished))
		doomed := f.Approved(f.propose("Doomed", "", source(1, "ads")))

		// The audit entry is written after the outbox, so this fails a publish that has queued its notification.
		db.Exec(t, "ALTER TABLE featreg_audit RENAME TO away")
		_, err := f.Publish(t.Context(), f.Owner, doomed.ID, models.Publication{})
		if !database.IsMissingTable(err) { // some builds of MySQL 5.7 give only an error's number
			assert.Contains(t, fmt.Sprint(err), "featreg_audit")
		}
		db.Exec(t, "ALTER TABLE away RENAME TO featreg_audit")

		f.Shipped(f.propose("Sound", "", source(2, "ads")))
		f.awaitLog(id, "sent")
		titleOf := func(r receiver.Request) string { return r.Event().Data.Title }
		assert.Equal(t, each(hook.Requests(), titleOf), []string{"Sound"})
	})
}

func TestWithoutEndpointsAPublishDoesNotTouchTheOutbox(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	for _, table := range []string{"featreg_deliveries", "featreg_endpoints"} {
		f.DB.Exec(t, "DROP TABLE "+table)
	}
	assert.Equal(t, f.Published(source(1, models.DefaultTeam)).Revision, 1)
	assert.Equal(t, f.log.String(), "")
}

func TestEachNewDriftIsAnnouncedOnceAcrossReplicas(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f := sending(t, db)
		hook := receiver.New(t)
		f.Published(source(1, "ads"), source(2, "search"))
		id := f.add(hook.Endpoint("drift", models.TopicDrift))
		for range 2 {
			site.On(t, db, services.Config{DriftInterval: 20 * time.Millisecond})
		}
		setType := func(id, sourceType int) {
			db.Exec(t, "UPDATE t_feature_datasource SET source_type = ? WHERE source_id = ?", sourceType, id)
		}
		setType(1, 1)
		hook.Await(1)
		setType(2, 1)
		hook.Await(2)
		setType(2, 2) // edited again
		hook.Await(3)
		setType(1, 3) // put back
		setType(2, 1)
		hook.Await(4)
		setType(1, 1) // and the same drift anew
		hook.Await(5)

		f.awaitLog(id, "sent sent sent sent sent")
		ads, search := "[ads] [{datasource 1}]", "[search] [{datasource 2}]"
		driftOf := func(r receiver.Request) string { return fmt.Sprint(r.Event().Data.Teams, r.Event().Data.Items) }
		assert.Equal(t, each(hook.Requests(), driftOf), []string{ads, search, search, search, ads})
	})
}

func TestSecretsInConfigsAndCommentsReachNoMessage(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	hook := receiver.New(t)
	id := f.add(hook.Endpoint("all"))
	const value = `{"source_type": 3, "source_config": {"clientId": "c", "password": "hunter2"}}`
	op := site.Put(models.Datasource, 1, value)
	f.Shipped(f.propose("Set password=hunter2", "It is at redis://app:hunter2@cache/0", op))
	f.awaitLog(id, "sent sent sent")
	assert.Contains(t, string(hook.Requests()[0].Body), "redis://app:"+models.Mask+"@cache/0")
	for _, request := range hook.Requests() {
		assert.NotContains(t, string(request.Body), "hunter2")
	}
}

func BenchmarkPublish(b *testing.B) {
	for _, endpoints := range []int{0, 1, 10} {
		b.Run(fmt.Sprint(endpoints, " endpoints"), func(b *testing.B) {
			s := site.New(b)
			hook := receiver.New(b)
			for i := range endpoints {
				assert.Must(s.AddEndpoint(b.Context(), s.Admin, hook.Endpoint(fmt.Sprint(i))))(b)
			}
			for id := int64(1); b.Loop(); id++ {
				s.Published(source(id, "ads"))
			}
		})
	}
}
