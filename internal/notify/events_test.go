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
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAChangesLifeArrivesSignedAndInOrder(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f, hook, ctx := sending(t, db), receiver.New(t), t.Context()
		endpoint := hook.Endpoint("all")
		id := f.add(endpoint)

		change := must(f.Propose(ctx, f.Owner, models.Proposal{Title: "Add clicks", Ops: site.Clicks(), Draft: true}))(t)
		must(f.Submit(ctx, f.Owner, change.ID))(t)
		must(f.Comment(ctx, f.Reviewer, change.ID, "looking"))(t)
		must(f.Reject(ctx, f.Reviewer, change.ID, models.Review{Version: 1, Comment: "not yet"}))(t)
		f.Shipped(must(f.Amend(ctx, f.Owner, change.ID, models.Amendment{Version: 1}))(t))
		urgent := f.propose("Hotfix", "", source(2, "ads"))
		must(f.Publish(ctx, f.Admin, urgent.ID, models.Publication{Emergency: true, Reason: "outage"}))(t)

		log, requests := f.awaitLog(id, "sent sent sent sent sent sent sent"), hook.Requests()
		equal(t, each(requests, func(r receiver.Request) string {
			event := r.Event()
			return fmt.Sprint(event.Type, " ", event.Data.Status, " ", event.Data.Actor, " ", strings.TrimPrefix(event.Data.URL, publicURL), " ", event.Data.Detail)
		}), []string{
			"review.requested in_review owner /changes/1 ",
			"review.decided rejected reviewer /changes/1 not yet",
			"review.requested in_review owner /changes/1 ",
			"review.decided approved reviewer /changes/1 ",
			"release.published published owner /releases/1 ",
			"review.requested in_review owner /changes/2 ",
			"release.emergency published admin /releases/2 outage",
		})
		for i, request := range requests {
			site.Check(t, must(standardwebhooks.NewWebhook(endpoint.Secret))(t).Verify(request.Body, request.Header))
			equal(t, request.Header.Get("webhook-id"), log[i].MessageID)
		}
	})
}

func TestFiltersPickTeamsAndEvents(t *testing.T) {
	t.Parallel()
	f, hook := idle(t, testkit.SQLite(t)), receiver.New(t)
	f.Published(source(1, "ads"), source(2, "search"))
	ads, releases, off := hook.Endpoint("ads"), hook.Endpoint("releases", models.TopicPublished), hook.Endpoint("off")
	ads.Teams, off.Disabled = []string{"Ads"}, true
	adsID, releasesID, offID := f.add(ads), f.add(releases), f.add(off)

	f.Published(source(3, "search"))
	both := f.propose("Both", "", source(4, "ads"), source(5, "search"))
	must(f.Publish(t.Context(), f.Admin, both.ID, models.Publication{Emergency: true, Reason: "outage"}))(t)

	equal(t, each(f.deliveries(adsID), topicOf), []models.Topic{models.TopicReviewRequested, models.TopicEmergency})
	equal(t, each(f.deliveries(releasesID), topicOf), []models.Topic{models.TopicPublished, models.TopicEmergency})
	equal(t, len(f.deliveries(offID)), 0)
}

func TestNothingIsSentForARolledBackPublish(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f, hook := sending(t, db), receiver.New(t)
		id := f.add(hook.Endpoint("releases", models.TopicPublished))
		doomed := f.Approved(f.propose("Doomed", "", source(1, "ads")))

		// The audit entry is written after the outbox, so this fails a publish that has already queued its notification.
		db.Exec(t, "ALTER TABLE featreg_audit RENAME TO away")
		_, err := f.Publish(t.Context(), f.Owner, doomed.ID, models.Publication{})
		if !database.IsMissingTable(err) { // some builds of MySQL 5.7 give only an error's number
			holds(t, fmt.Sprint(err), "featreg_audit")
		}
		db.Exec(t, "ALTER TABLE away RENAME TO featreg_audit")

		f.Shipped(f.propose("Sound", "", source(2, "ads")))
		f.awaitLog(id, "sent")
		equal(t, each(hook.Requests(), func(r receiver.Request) string { return r.Event().Data.Title }), []string{"Sound"})
	})
}

func TestWithoutEndpointsAPublishDoesNotTouchTheOutbox(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	for _, table := range []string{"featreg_deliveries", "featreg_endpoints"} {
		f.DB.Exec(t, "DROP TABLE "+table)
	}
	equal(t, f.Published(source(1, models.DefaultTeam)).Revision, 1)
	equal(t, f.logged(), "")
}

func TestEachNewDriftIsAnnouncedOnceAcrossReplicas(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f, hook := sending(t, db), receiver.New(t)
		f.Published(source(1, "ads"), source(2, "search"))
		id := f.add(hook.Endpoint("drift", models.TopicDrift))
		for range 2 {
			site.On(t, db, services.Config{DriftInterval: 20 * time.Millisecond})
		}
		spec := models.Datasource.Spec()
		setType := func(id, sourceType int) {
			db.Exec(t, "UPDATE "+f.Schema().Table(models.Datasource).Name+" SET source_type = ? WHERE "+spec.Key+" = ?", sourceType, id)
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
		equal(t, each(hook.Requests(), func(r receiver.Request) string { return fmt.Sprint(r.Event().Data.Teams, r.Event().Data.Items) }),
			[]string{ads, search, search, search, ads})
	})
}

func TestSecretsInConfigsAndCommentsReachNoMessage(t *testing.T) {
	t.Parallel()
	f, hook := sending(t, testkit.SQLite(t)), receiver.New(t)
	id := f.add(hook.Endpoint("all"))
	f.Shipped(f.propose("Set password=hunter2", "It is at redis://app:hunter2@cache/0",
		site.Put(models.Datasource, 1, `{"source_type": 3, "source_config": {"clientId": "c", "password": "hunter2"}}`)))
	f.awaitLog(id, "sent sent sent")
	holds(t, string(hook.Requests()[0].Body), "redis://app:"+models.Mask+"@cache/0")
	for _, request := range hook.Requests() {
		lacks(t, string(request.Body), "hunter2")
	}
}

func BenchmarkPublish(b *testing.B) {
	for _, endpoints := range []int{0, 1, 10} {
		b.Run(fmt.Sprint(endpoints, " endpoints"), func(b *testing.B) {
			s, hook := site.New(b), receiver.New(b)
			for i := range endpoints {
				must(s.AddEndpoint(b.Context(), s.Admin, hook.Endpoint(fmt.Sprint(i))))(b)
			}
			for id := int64(1); b.Loop(); id++ {
				s.Published(source(id, "ads"))
			}
		})
	}
}
