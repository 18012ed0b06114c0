package feed_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// releasedSnapshot is what the first release of featreg sends after [site.Clicks].
const releasedSnapshot = `{"revision":1,"cursor":"1-5afdebeaa6ef8148",` +
	`"datasources":[{"source_id":12,"source_type":3,"source_config":{"clientId":"user-clicks"}}],` +
	`"features":[{"feature_id":100231,"source_id":12,"feature_config":{"field":"clk7"}}],` +
	`"registrations":[{"register_id":500231,"feature_id":100231,"register_type":0,"key_type":1,` +
	`"key_prefix":"u_","key_suffix":"","map_func":"double","register_config":{}}]}` + "\n"

// withSets is the header that asks for feature sets.
var withSets = []string{"Featreg-Sets", "true"}

func clicksSet(name string) models.Op { return site.Set(1, name, "rank", 500231) }

func renameClicks(name string) models.Op {
	return site.Put(models.Feature, 100231, fmt.Sprintf(`{"name": %q}`, name))
}

// awaitSet waits until a follower serves set 1 as "name: column, column", or as "" for none.
func awaitSet(t *testing.T, follower *fleet.Follower, want string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		got := ""
		if set := follower.Current().Item(models.Ref{Kind: models.FeatureSet, ID: 1}); set != nil {
			got = set.Meta.Name + ": " + strings.Join(set.ColumnNames(), ", ")
		}
		if got != want {
			return fmt.Errorf("the follower serves %q, want %q", got, want)
		}
		return nil
	})
}

func TestRoutersThatDoNotAskForSetsGetTheReleasedBytesAndAreNotWoken(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	before := r.get("snapshot")
	events := r.stream("after=" + before.Cursor)
	s.Published(clicksSet("ctr_v3"))
	s.Published(renameClicks("taps_7d"))
	assert.Equal(t, r.get("snapshot").text, releasedSnapshot)
	assert.Equal(t, r.get("watch?wait=0s&after="+before.Cursor).status, http.StatusNoContent)

	s.Published(clicksSet("ctr_v4"), fleet.SetField("clk8"))
	next := events.next()
	assert.Equal(t, next.Revision, 4)
	assert.Equal(t, next.summary(), "put feature 100231")
}

func TestTheViewWithSetsHasItsOwnCursorAndFollowsTheNamesOfColumns(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	first := r.get("snapshot", withSets...)
	events := r.stream("after="+first.Cursor, withSets...)
	release := s.Published(clicksSet("ctr_v3"))
	assert.Equal(t, release.MetadataOnly, false)
	assert.Contains(t, events.next().text, `"revision":2`,
		`{"featureset_id":1,"name":"ctr_v3","registrations":[500231],"column_names":["clicks_7d"]}`)
	s.Published(site.Put(models.FeatureSet, 1, `{"description": "Routers are not sent this."}`))
	s.Published(renameClicks("taps_7d"))
	assert.Contains(t, events.next().text, `"revision":4`, `"column_names":["taps_7d"]`)
	s.Published(fleet.SetField("clk8"))

	missed := r.get("watch?after="+first.Cursor, withSets...)
	assert.Equal(t, missed.summary(), "put feature 100231, put featureset 1")
	assert.Equal(t, missed.Cursor, r.get("snapshot", withSets...).Cursor)
	assert.Equal(t, r.get("watch?after="+missed.Cursor).status, http.StatusGone)
	assert.Equal(t, r.get("watch?after="+r.get("snapshot").Cursor, withSets...).status, http.StatusGone)
}

func TestAReplicaThatHasJustStartedContinuesFromTheLastChangeOfASet(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	beforeSet := r.get("snapshot", withSets...).Cursor
	s.Published(clicksSet("ctr_v3"))
	afterSet := r.get("snapshot", withSets...).Cursor
	s.Published(fleet.SetField("clk8"))

	started := routerOf(t, rest.Serve(t, site.On(t, s.DB, services.Config{}), api.Options{}))
	assert.Equal(t, started.get("snapshot", withSets...).text, r.get("snapshot", withSets...).text)
	assert.Equal(t, started.get("watch?after="+afterSet, withSets...).summary(), "put feature 100231")
	assert.Equal(t, started.get("watch?after="+beforeSet, withSets...).status, http.StatusGone)
}

func TestTheFleetJudgesEachRouterByTheViewThatItFollows(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := rest.Serve(t, site.On(t, db, services.Config{}), api.Options{})
		s.Published(site.Clicks()...)
		s.Published(clicksSet("ctr_v3"))
		refuseBad := func(update client.Update) error {
			isBad := func(edit models.Edit) bool { return edit.Item().Meta.Name == "bad" }
			if slices.ContainsFunc(update.Edits, isBad) {
				return errors.New("the name is bad")
			}
			return nil
		}
		routers, viewer := s.Client(s.Router), s.Client(s.Viewer)
		fleet.Follow(t, routers, client.FollowOptions{Name: "plain"})
		fleet.Follow(t, routers, client.FollowOptions{Name: "sets", Sets: true, Apply: refuseBad})
		assert.Equal(t, fleet.AwaitState(t, viewer, "sets", models.RouterCurrent).Revision, 2)

		s.Published(site.Put(models.FeatureSet, 1, `{"description": "Routers are not sent this."}`))
		bad := s.Published(clicksSet("bad"))
		refusing := fleet.AwaitState(t, viewer, "sets", models.RouterRefused)
		assert.Equal(t, []int64{refusing.Revision, refusing.RefusedRevision}, []int64{2, 4})
		assert.True(t, refusing.BehindSince.Equal(bad.At), "behind since %s", refusing.BehindSince)
		assert.Equal(t, fleet.AwaitState(t, viewer, "plain", models.RouterCurrent).Revision, 1)
		uptake, err := s.Uptake(t.Context(), s.Viewer, bad.Revision)
		assert.NoError(t, err)
		assert.Equal(t, []int{uptake.Applied, uptake.Refused}, []int{1, 1})
	})
}

func TestACanaryCarriesASetToOnlyTheRoutersThatReadSets(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	routers, viewer := s.Client(s.Router), s.Client(s.Viewer)
	east := models.Labels{"zone": "east"}
	plain := fleet.Follow(t, routers, client.FollowOptions{Name: "plain", Labels: east})
	fleet.AwaitState(t, viewer, "plain", models.RouterCurrent)
	change := s.Approved(s.Proposed(clicksSet("ctr_v3")))
	canary := models.NewCanary{Audience: models.Audience{Labels: east}}
	_, err := s.StartCanary(t.Context(), s.Owner, change.ID, canary)
	assert.Refused(t, err, models.Conflicting, "no router reads those")

	chosen := fleet.Follow(t, routers, client.FollowOptions{Name: "chosen", Labels: east, Sets: true})
	other := fleet.Follow(t, routers, client.FollowOptions{Name: "other", Sets: true, LongPoll: true})
	fleet.AwaitState(t, viewer, "chosen", models.RouterCurrent)
	started, err := s.StartCanary(t.Context(), s.Owner, change.ID, canary)
	assert.NoError(t, err)
	assert.Equal(t, started.Chosen, 1)
	awaitSet(t, chosen, "ctr_v3: clicks_7d")

	s.Published(renameClicks("taps_7d")) // which changes the canary's set, and nothing that is published
	awaitSet(t, chosen, "ctr_v3: taps_7d")
	fleet.AwaitState(t, viewer, "chosen", models.RouterCanary)
	assert.Contains(t, routerOf(t, s).get("snapshot?router=chosen&label=zone=east", withSets...).text, "taps_7d")
	assert.Equal(t, routerOf(t, s).get("snapshot?router=plain&label=zone=east").text, releasedSnapshot)
	awaitSet(t, other, "")

	_, err = s.AbortCanary(t.Context(), s.Owner, change.ID, "")
	assert.NoError(t, err)
	awaitSet(t, chosen, "")
	_, err = s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.NoError(t, err)
	awaitSet(t, other, "ctr_v3: taps_7d")
	assert.Equal(t, plain.Current().Cursor.Revision, 1)
}

func TestAStagedPublishSendsASetWithItsRegistrations(t *testing.T) {
	s := rest.New(t)
	change := s.Approved(s.Proposed(append(site.Clicks(), clicksSet("ctr_v3"))...))
	rollout, err := s.Client(s.Viewer).Rollout(t.Context(), change.ID)
	assert.NoError(t, err)
	assert.Len(t, rollout.Stages, 2)
	assert.Equal(t, rollout.Stages[1].Kinds, []models.Kind{models.Registration, models.FeatureSet})
}

func TestACacheFileOpensWhetherOrNotItsWriterAskedForSets(t *testing.T) {
	s := rest.New(t)
	s.Published(append(site.Clicks(), clicksSet("ctr_v3"))...)
	gone := httptest.NewServer(http.NotFoundHandler())
	defer gone.Close()
	offline, err := client.New(gone.URL, "token")
	assert.NoError(t, err)
	for _, wrote := range []bool{false, true} {
		file := filepath.Join(t.TempDir(), "cache.json")
		fleet.Follow(t, s.Client(s.Router), client.FollowOptions{CacheFile: file, Sets: wrote}).Stop()
		for _, reads := range []bool{false, true} {
			started := fleet.Follow(t, offline, client.FollowOptions{CacheFile: file, Sets: reads})
			assert.Equal(t, started.Field(), "clk7")
			assert.Equal(t, started.Current().Len(models.FeatureSet) == 1, wrote && reads)
			assert.Equal(t, started.Current().Cursor, s.View().CursorFor(started.Current().Cursor.Sets))
			started.Stop()
		}
	}
}
