package feed_test

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/feed"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestASnapshotHoldsExactColumnsAndSecretsButNoMetadata(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	r := routerOf(t, s)
	assert.Equal(t, r.get("snapshot").text,
		`{"revision":0,"cursor":"0-0000000000000000","datasources":[],"features":[],"registrations":[]}`+"\n")

	s.Published(site.Put(models.Datasource, 127525757991925097,
		`{"name": "profile", "source_type": 3, "source_config": {"clientId": "用户\n<a>", "password": "hunter2"}}`))
	snapshot := r.get("snapshot")
	const row = `{"source_id":127525757991925097,"source_type":3,` +
		`"source_config":{"clientId":"用户\n<a>","password":"hunter2"}}`
	cursor := models.Cursor{Revision: 1, Digest: models.DigestOf(models.Datasource, []byte(row))}
	assert.Equal(t, snapshot.text,
		fmt.Sprintf(`{"revision":1,"cursor":%q,"datasources":[%s],"features":[],"registrations":[]}`+"\n", cursor, row))

	unzipped, err := gzip.NewReader(strings.NewReader(r.get("snapshot", "Accept-Encoding", "br, gzip;q=0.5").text))
	assert.NoError(t, err)
	plain, err := io.ReadAll(unzipped)
	assert.NoError(t, err)
	assert.Equal(t, string(plain), snapshot.text)
	assert.Equal(t, r.get("snapshot", "Accept-Encoding", "gzip;q=0").text, snapshot.text)
}

func TestTheETagChangesWithRowsAndMetadataWakesNoRouter(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	first := r.get("snapshot")
	events := r.stream("after=" + first.Cursor)

	s.Published(site.Put(models.Feature, 100231, `{"description": "Clicks in the last week"}`))
	assert.Equal(t, r.get("snapshot", "If-None-Match", first.header.Get("ETag")).status, http.StatusNotModified)
	assert.Equal(t, r.get("watch?wait=10ms&after="+first.Cursor).status, http.StatusNoContent)

	s.Published(fleet.SetField("clk30"))
	assert.Equal(t, r.get("snapshot", "If-None-Match", first.header.Get("ETag")).Revision, 3)
	assert.Equal(t, events.next().Revision, 3)
}

func TestOnlyTheRouterRoleReadsTheFeed(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	r := routerOf(t, s)
	cursor := r.get("snapshot").Cursor
	for token, want := range map[string]int{
		s.Token(s.Admin): http.StatusForbidden, "featreg_wrong": http.StatusUnauthorized,
	} {
		r.token = token
		assert.Equal(t, r.get("snapshot").status, want)
		assert.Equal(t, r.get("watch?after="+cursor).status, want)
		assert.Equal(t, r.get("watch?after="+cursor, "Accept", "text/event-stream").status, want)
	}
}

// served serves a site over REST. It also returns the feed, and a function that shuts it down.
func served(t testing.TB, s *site.Site) (*rest.Server, *feed.Feed, func()) {
	f := feed.New(s.Replica)
	ctx, stop := context.WithCancel(t.Context())
	go f.Run(ctx)
	return rest.Serve(t, s, api.Options{Feed: f}), f, stop
}

func awaitWatchers(t testing.TB, f *feed.Feed, want int) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if got := f.Watchers(); got != want {
			return fmt.Errorf("%d watchers, want %d", got, want)
		}
		return nil
	})
}

func (r *router) later(path string) <-chan message {
	answer := make(chan message, 1)
	go func() {
		defer close(answer)
		answer <- r.get(path)
	}()
	return answer
}

func TestALongPollWaitsAndThenSendsEverythingMissedAsOneDelta(t *testing.T) {
	t.Parallel()
	s, f, _ := served(t, site.New(t))
	r := routerOf(t, s)
	empty := r.get("snapshot").Cursor
	waiting := r.later("watch?wait=2m&after=" + empty)
	awaitWatchers(t, f, 1)
	s.Published(site.Clicks()...)
	first := <-waiting
	assert.Equal(t, first.summary(), "put datasource 12, put feature 100231, put registration 500231")

	s.Published(fleet.SetField("clk14"))
	s.Published(fleet.SetField("clk30"), site.Delete(models.Registration, 500231))
	missed := r.get("watch?after=" + first.Cursor)
	assert.Equal(t, missed.summary(), "put feature 100231, delete registration 500231")
	assert.Equal(t, missed.Ops[0].Value.JSON(),
		`{"feature_id":100231,"source_id":12,"feature_config":{"field":"clk30"}}`)
	assert.Equal(t, missed.Cursor, r.get("snapshot").Cursor)
}

func TestAStreamSendsAnEventForEachReleaseOnBothVersionsOfHTTP(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	http2 := httptest.NewUnstartedServer(s.Echo)
	http2.EnableHTTP2 = true
	http2.StartTLS()
	t.Cleanup(http2.Close)
	plain := routerOf(t, s)
	secure := &router{t: t, url: http2.URL, token: plain.token, http: http2.Client()}

	empty := plain.get("snapshot").Cursor
	s.Published(site.Clicks()...)
	first := plain.get("watch?after=" + empty)
	s.Published(fleet.SetField("clk14"))
	streams := []*stream{plain.stream("after=" + empty), secure.stream("after=" + empty)}
	resumed := plain.stream("after="+empty, "Last-Event-ID", first.Cursor)
	s.Published(site.Delete(models.Registration, 500231))
	for _, events := range streams {
		assert.Equal(t, events.next().text+"\n", first.text)
		assert.Equal(t, events.next().summary(), "put feature 100231")
		assert.Equal(t, events.next().summary(), "delete registration 500231")
	}
	assert.Equal(t, resumed.next().Revision, 2)
}

func TestBadParametersAndUnknownCursorsAreRefused(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	r := routerOf(t, s)
	cursor := r.get("snapshot").Cursor
	for query, want := range map[string]int{
		"":                                    http.StatusUnprocessableEntity,
		"after=" + cursor + "&wait=1h":        http.StatusUnprocessableEntity,
		"after=" + cursor + "&wait=soon":      http.StatusUnprocessableEntity,
		"after=" + cursor + "&label=zone%3Da": http.StatusUnprocessableEntity, // without a name
		"after=" + cursor + "&router=a&label=zone": http.StatusUnprocessableEntity,
		"after=nonsense":           http.StatusGone,
		"after=1-00000000000000ff": http.StatusGone, // another history
		"after=9" + cursor:         http.StatusGone, // the future
		"after=" + cursor + "-c7":  http.StatusGone,
	} {
		for _, accept := range []string{"application/json", "text/event-stream"} {
			if got := r.get("watch?"+query, "Accept", accept); got.status != want {
				t.Errorf("%s as %s: got %d %s, want %d", query, accept, got.status, got.text, want)
			}
		}
	}
}

func TestAReplicaThatHasJustStartedContinuesFromOlderCursors(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		old := rest.Serve(t, site.On(t, db, services.Config{}), api.Options{})
		r := routerOf(t, old)
		empty := r.get("snapshot").Cursor
		old.Published(site.Clicks()...)
		first := r.get("snapshot").Cursor
		old.Published(site.Put(models.Feature, 100231, `{"owner": "ads"}`))
		old.Published(fleet.SetField("clk14"))

		r.url = rest.Serve(t, site.On(t, db, services.Config{}), api.Options{}).URL
		old.Published(site.Delete(models.Registration, 500231))
		assert.Equal(t, r.get("watch?after="+first).summary(), "put feature 100231, delete registration 500231")
		events := r.stream("after=" + empty)
		assert.Equal(t, fmt.Sprint(events.next().Revision, events.next().Revision, events.next().Revision), "1 3 4")
	})
}

func TestRevokingATokenEndsItsWatchersBeforeTheNextRelease(t *testing.T) {
	t.Parallel()
	s, f, _ := served(t, site.New(t))
	kept, revoked := routerOf(t, s), routerOf(t, s)
	token, err := s.AddToken(t.Context(), s.Admin, models.NewToken{User: s.Router.Name})
	assert.NoError(t, err)
	revoked.token = token.Secret
	after := "after=" + kept.get("snapshot").Cursor
	goesOn, ends := kept.stream(after), revoked.stream(after)
	poll := revoked.later("watch?wait=2m&" + after)
	awaitWatchers(t, f, 3)

	assert.NoError(t, s.RevokeToken(t.Context(), s.Admin, token.ID))
	assert.Equal(t, ends.rest(), "the token is missing, unknown, expired or revoked")
	assert.Equal(t, (<-poll).status, http.StatusUnauthorized)
	s.Published(site.Clicks()...)
	assert.Equal(t, goesOn.next().Revision, 1)
}

func TestShuttingDownEndsStreamsAndAnswersLongPolls(t *testing.T) {
	t.Parallel()
	s, f, stop := served(t, site.New(t))
	r := routerOf(t, s)
	after := "after=" + r.get("snapshot").Cursor
	events := r.stream(after)
	poll := r.later("watch?wait=2m&" + after)
	awaitWatchers(t, f, 2)
	stop()
	assert.Equal(t, events.rest(), "this replica is shutting down")
	assert.Equal(t, (<-poll).status, http.StatusNoContent)
	assert.Equal(t, r.get("watch?"+after).status, http.StatusServiceUnavailable)
	awaitWatchers(t, f, 0)
}
