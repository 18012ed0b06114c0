package replay_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// These tests play a router's part by hand, to do what a real one should not. Those with real routers are in
// router/internal/replayer.

var clicks = models.Ref{Kind: models.Registration, ID: 500231}

type rig struct {
	*site.Site
	t *testing.T
}

func newRig(t *testing.T, db *testkit.Database, routers ...string) *rig {
	r := &rig{Site: site.On(t, db, services.Config{}), t: t}
	r.Published(site.Clicks()...)
	atOnce := make(chan struct{})
	close(atOnce)
	for _, name := range routers {
		assert.Must(r.Services.Replay.AwaitWork(t.Context(), r.Router, name, atOnce))(t)
	}
	return r
}

func (r *rig) offer(router string) models.ReplayOffer {
	offer := models.ReplayOffer{Router: router, Cursor: r.View().Cursor.String()}
	offer.SourceTypes = []int64{models.SourceRedis}
	offer.Features = []int64{100231}
	return offer
}

func (r *rig) ask(offer models.ReplayOffer) *models.ReplayWork {
	return assert.Must(r.Services.Replay.Lease(r.t.Context(), r.Router, offer))(r.t)
}

// lease waits to be called, as a router does, until it is given work.
func (r *rig) lease(router string) (work *models.ReplayWork) {
	testkit.Eventually(r.t, func() error {
		assert.Must(r.Services.Replay.AwaitWork(r.t.Context(), r.Router, router, nil))(r.t)
		work = r.ask(r.offer(router))
		if work.Lease == "" {
			return errors.New("there is no work")
		}
		return nil
	})
	return work
}

func (r *rig) report(work *models.ReplayWork, ref models.Ref, counts models.ReplayCounts) error {
	report := models.ReplayReport{Lease: work.Lease, Results: []models.ReplayResult{{Ref: ref, ReplayCounts: counts}}}
	return r.Services.Replay.Report(r.t.Context(), r.Router, report)
}

// verdictWhile has a router ask for work that it must not get, until the replay has a verdict.
func (r *rig) verdictWhile(change *models.ChangeDetail, offer models.ReplayOffer) (replay *models.Replay) {
	testkit.Eventually(r.t, func() error {
		assert.Equal(r.t, r.ask(offer).Lease, "")
		replay = r.verdict(change)
		if replay.Verdict == models.ReplayPending {
			return errors.New("it is pending")
		}
		return nil
	})
	return replay
}

func (r *rig) verdict(change *models.ChangeDetail) *models.Replay {
	return assert.Must(r.Services.Replay.Verdict(r.t.Context(), r.Viewer, change.ID, state.Window{}))(r.t)
}

func newPrefix() models.Op { return site.Put(models.Registration, clicks.ID, `{"key_prefix": "v_"}`) }

func TestAReportIsCheckedAgainstItsLease(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		r := newRig(t, db, "r1")
		change := r.Proposed(newPrefix())
		work := r.lease("r1")
		swap := models.ReplaySample{
			Of: models.SampleOfFeature, ID: 100231,
			Strip: models.Affixes{Prefix: "u_"}, Add: models.Affixes{Prefix: "v_"},
		}
		assert.Equal(t, work.Tasks[0].Samples, []models.ReplaySample{swap})
		assert.Equal(t, r.ask(r.offer("r1")).Lease, "") // there is one lease at a time

		good := models.ReplayCounts{Keys: 50, Same: 49, Lost: 1}
		other := models.Ref{Kind: models.Feature, ID: 1}
		assert.Refused(t, r.report(work, other, good), models.Invalid, "not for a task")
		for _, bad := range []models.ReplayCounts{
			{Keys: 50, Same: 49},
			{Keys: 201, Same: 201},
			{Keys: 50, Same: 51, Lost: -1},
			{Keys: 50, Lost: 50, Empty: 1},
		} {
			assert.Refused(t, r.report(work, clicks, bad), models.Invalid, "must add up")
		}
		assert.Refused(t, r.report(&models.ReplayWork{Lease: "2-GUESSED"}, clicks, good), models.Gone)

		assert.Must(r.Amend(t.Context(), r.Owner, change.ID, models.Amendment{Version: 1, Title: "Edited"}))(t)
		assert.Refused(t, r.report(work, clicks, good), models.Gone)
		work = r.lease("r1")
		assert.NoError(t, r.report(work, clicks, good))
		assert.Refused(t, r.report(work, clicks, models.ReplayCounts{Keys: 50, Same: 50}), models.Gone)
		assert.Equal(t, r.verdict(change).Items[0].ReplayCounts, good)
	})
}

func TestCountsOfFewKeysAreNotKept(t *testing.T) {
	t.Parallel()
	r := newRig(t, testkit.SQLite(t), "r1")
	change := r.Proposed(newPrefix())
	assert.NoError(t, r.report(r.lease("r1"), clicks, models.ReplayCounts{Keys: 19, Same: 18, Changed: 1}))
	replay := r.verdictWhile(change, r.offer("r1"))
	assert.Equal(t, replay.Verdict, models.ReplayUntested)
	assert.Equal(t, replay.Items[0].ReplayCounts, models.ReplayCounts{})
}

func TestWorkGoesOnWhenARouterDiesHoldingIt(t *testing.T) {
	t.Parallel()
	r := newRig(t, testkit.SQLite(t), "dies", "lives")
	change := r.Approved(r.Proposed(newPrefix()))
	lost := r.lease("dies")
	published := make(chan error)
	go func() { published <- assert.ErrorOf(r.Publish(t.Context(), r.Owner, change.ID, models.Publication{})) }()
	r.Published(site.Put(models.Feature, 100231, `{"description": "the waiting holds no lock"}`))

	assert.NoError(t, r.Replica.DB().Exec("UPDATE featreg_replays SET lease_ends_at = 1").Error)
	assert.NoError(t, r.report(r.lease("lives"), clicks, models.ReplayCounts{Keys: 20, Lost: 20}))
	assert.Refused(t, <-published, models.Conflicting, "the replay differs")
	assert.Refused(t, r.report(lost, clicks, models.ReplayCounts{Keys: 20, Same: 20}), models.Gone)
}

func TestOnlyACurrentRouterThatHasTheStoreGetsWork(t *testing.T) {
	t.Parallel()
	r := newRig(t, testkit.SQLite(t), "r1")
	otherStores := r.offer("r1")
	otherStores.SourceTypes = []int64{models.SourceWList}
	assert.Contains(t, r.verdictWhile(r.Proposed(newPrefix()), otherStores).Summary.String(), "its type of source")

	behind := r.offer("r1")
	behind.Cursor = models.Cursor{}.String()
	assert.Contains(t, r.verdictWhile(r.Proposed(newPrefix()), behind).Summary.String(), "is behind")
}

func TestASecretIsNotSentWithASettingThatNobodyHasReviewed(t *testing.T) {
	t.Parallel()
	r := newRig(t, testkit.SQLite(t))
	const config = `{"source_config": {"clientId": "user-clicks", "password": "hunter2"%s}}`
	r.Published(site.Put(models.Datasource, 12, fmt.Sprintf(config, "")))
	r.ask(r.offer("r1"))
	change := r.Proposed(site.Put(models.Datasource, 12, fmt.Sprintf(config, `, "host": "elsewhere"`)))
	assert.Equal(t, r.verdictWhile(change, r.offer("r1")).AwaitedTeams, []string{"default"})
	r.Approved(change)
	assert.Contains(t, string(r.lease("r1").After.Datasources[0].JSON()), "hunter2", "elsewhere")
}

func TestADifferenceIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t, testkit.SQLite(t), "r1")
	endpoint := models.Endpoint{
		Name: "hook", Channel: models.Webhook, URL: "http://127.0.0.1:" + testkit.FreePort(t),
		Secret: "whsec_" + strings.Repeat("A", 32), Topics: []models.Topic{models.TopicReplayDiffers},
	}
	assert.Must(r.AddEndpoint(t.Context(), r.Admin, endpoint))(t)
	change := r.Proposed(newPrefix())
	for lost := 1; lost <= 2; lost++ {
		assert.NoError(t, r.Services.Replay.Repeat(t.Context(), r.Owner, change.ID))
		assert.NoError(t, r.report(r.lease("r1"), clicks, models.ReplayCounts{Keys: 20, Same: 20 - lost, Lost: lost}))
		assert.NoError(t, r.Services.Replay.Await(t.Context(), change.ID, time.Now().Add(time.Minute)))
	}
	var deliveries int64
	assert.NoError(t, r.Replica.DB().Table("featreg_deliveries").Count(&deliveries).Error)
	assert.Equal(t, deliveries, 1)
}
