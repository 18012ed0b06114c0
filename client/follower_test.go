package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func editsIn(update client.Update) string {
	var edits []string
	for _, edit := range update.Edits {
		described := fmt.Sprintf("%d %s→%s", edit.ID, fleet.FieldOf(edit.Before), fleet.FieldOf(edit.After))
		edits = append(edits, described)
	}
	return strings.Join(edits, ", ")
}

func TestAFollowerIsToldOfEachChangeAndOldCatalogsStayAsTheyWere(t *testing.T) {
	t.Parallel()
	for _, longPoll := range []bool{false, true} {
		s := rest.New(t)
		s.Published(site.Clicks()...)
		updates := make(chan client.Update, 10)
		apply := func(u client.Update) error {
			updates <- u
			return nil
		}
		f := fleet.Follow(t, s.Client(s.Router), client.FollowOptions{Name: "r1", LongPoll: longPoll, Apply: apply})
		first := <-updates
		assert.Equal(t, editsIn(first), "12 →, 100231 →clk7, 500231 →")

		s.Published(fleet.SetField("clk14"), site.Delete(models.Registration, 500231))
		second := <-updates
		assert.Equal(t, editsIn(second), "100231 clk7→clk14, 500231 →")
		f.AwaitField("clk14")
		assert.True(t, second.Previous == first.Next, "the second update does not start from the first")
		assert.Equal(t, first.Next.Len(models.Registration), 1)
		assert.Equal(t, second.Next.Len(models.Registration), 0)
		assert.Equal(t, fleet.FieldOf(first.Next.Item(fleet.Clicks())), "clk7")
	}
}

func TestARefusedCatalogIsReportedAndTheLastGoodOneStays(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	var last atomic.Pointer[client.Update]
	apply := func(u client.Update) error {
		last.Store(&u)
		return fleet.RefuseBad(u)
	}
	f := fleet.Follow(t, s.Client(s.Router), client.FollowOptions{Name: "r1", Version: "2.1", Apply: apply})
	viewer := s.Client(s.Viewer)

	s.Published(fleet.SetField("bad"), site.Delete(models.Registration, 500231))
	router := fleet.AwaitState(t, viewer, "r1", models.RouterRefused)
	assert.Equal(t, router.Revision, 1)
	assert.Equal(t, router.Lag, 1)
	assert.Equal(t, router.Version, "2.1")
	assert.Equal(t, router.Refused.Reason, "the field is bad")
	assert.Equal(t, router.Cursor, "") // the fleet shows revisions, and hides cursors
	assert.Equal(t, router.Refused.Cursor, "")
	assert.Equal(t, f.Field(), "clk7")

	s.Published(fleet.SetField("clk14"))
	fleet.AwaitState(t, viewer, "r1", models.RouterCurrent)
	assert.Equal(t, editsIn(*last.Load()), "100231 clk7→clk14, 500231 →") // all since the last good one

	f.Stop()
	left, err := viewer.Fleet(t.Context(), models.RouterFilter{}, client.Window{})
	assert.NoError(t, err)
	assert.Equal(t, left.Total, 0)
}

// behindProxy puts a proxy of the test's own between a router and the registry.
func behindProxy(t *testing.T, s *rest.Server, modify func(*http.Response) error) *client.Client {
	target, err := url.Parse(s.URL)
	assert.NoError(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding")
		},
		ModifyResponse: modify,
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(proxy.Close)
	c, err := client.New(proxy.URL, s.Token(s.Router))
	assert.NoError(t, err)
	return c
}

func TestAFollowerStartsOnItsCacheFileOnlyWhileTheRegistryIsDown(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	var down atomic.Bool
	c := behindProxy(t, s, func(*http.Response) error {
		if down.Load() {
			return errors.New("down")
		}
		return nil
	})
	cacheFile := filepath.Join(t.TempDir(), "state", "catalog.json")
	options := client.FollowOptions{Name: "r1", CacheFile: cacheFile, Apply: fleet.RefuseBad}
	fleet.Follow(t, c, options).Stop()
	info, err := os.Stat(options.CacheFile)
	assert.NoError(t, err)
	assert.Equal(t, info.Mode().String(), "-rw-------")

	s.Published(fleet.SetField("clk14"))
	down.Store(true)
	f := fleet.Follow(t, c, options)
	assert.Equal(t, f.Field(), "clk7")
	down.Store(false)
	f.AwaitField("clk14")
	f.Stop()

	s.Published(fleet.SetField("bad"))
	f = fleet.Follow(t, c, options)
	assert.Equal(t, f.Field(), "clk14")
	refusing := fleet.AwaitState(t, s.Client(s.Viewer), "r1", models.RouterRefused)
	assert.Equal(t, refusing.Refused.Reason, "the field is bad")
	f.Stop()

	s.Published(fleet.SetField("clk30"))
	assert.Equal(t, fleet.Follow(t, c, options).Field(), "clk30")
}

func TestADamagedCacheFileIsNeverApplied(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	options := client.FollowOptions{Name: "r1", CacheFile: filepath.Join(t.TempDir(), "catalog.json")}
	fleet.Follow(t, s.Client(s.Router), options).Stop()
	saved, err := os.ReadFile(options.CacheFile)
	assert.NoError(t, err)
	damaged := bytes.Replace(saved, []byte("clk7"), []byte("clk8"), 1)
	assert.NoError(t, os.WriteFile(options.CacheFile, damaged, 0o600))
	assert.Equal(t, fleet.Follow(t, s.Client(s.Router), options).Field(), "clk7")
}

func TestADeltaThatDoesNotAddUpToItsDigestIsReplacedByASnapshot(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	var spoilt atomic.Int32
	c := behindProxy(t, s, func(response *http.Response) error {
		if !strings.HasSuffix(response.Request.URL.Path, "/watch") {
			return nil
		}
		spoilt.Add(1)
		body, err := io.ReadAll(response.Body)
		response.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte("new"), []byte("bad"))))
		return err
	})
	apply := func(u client.Update) error {
		if fleet.RefuseBad(u) != nil {
			t.Error("the spoilt delta was offered")
		}
		return nil
	}
	f := fleet.Follow(t, c, client.FollowOptions{Name: "r1", LongPoll: true, Apply: apply})
	s.Published(fleet.SetField("new"))
	f.AwaitField("new")
	if spoilt.Load() == 0 {
		t.Fatal("no delta was spoilt")
	}
}

func TestAReportThatFailsIsSentAgain(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	var reports atomic.Int32
	c := behindProxy(t, s, func(response *http.Response) error {
		if response.Request.Method == http.MethodPost && reports.Add(1) == 1 {
			return context.DeadlineExceeded
		}
		return nil
	})
	var failed, arrived atomic.Bool
	fleet.Follow(t, c, client.FollowOptions{
		Name:         "r1",
		BeforeReport: func(report *models.RouterReport) { report.Version = "added" },
		AfterReport: func(_ *models.RouterReport, err error) {
			failed.CompareAndSwap(false, err != nil)
			arrived.Store(err == nil)
		},
	})
	testkit.Eventually(t, func() error {
		if !failed.Load() || !arrived.Load() {
			return errors.New("no report has failed and then arrived")
		}
		return nil
	})
	assert.Equal(t, fleet.AwaitState(t, s.Client(s.Viewer), "r1", models.RouterCurrent).Version, "added")
}
