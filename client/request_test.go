package client_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAWriteWhoseAnswerIsLostTakesEffectOnce(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	var tries atomic.Int32
	flaky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		try := tries.Add(1)
		if try > 3 {
			s.Echo.ServeHTTP(w, r)
			return
		}
		s.Echo.ServeHTTP(httptest.NewRecorder(), r)
		switch try {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusBadGateway)
		case 3:
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, `{"id":`)
		}
	}))
	defer flaky.Close()
	owner, err := client.New(flaky.URL, s.Token(s.Owner))
	assert.NoError(t, err)

	change, err := owner.Propose(t.Context(), models.Proposal{Title: "Clicks", Ops: site.Clicks()})
	assert.NoError(t, err)
	all, err := client.Collect(s.Client(s.Viewer).Changes(t.Context(), client.ChangeFilter{}))
	assert.NoError(t, err)
	assert.Len(t, all, 1)
	assert.Equal(t, all[0].ID, change.ID)
	assert.Equal(t, tries.Load(), 4)
}

// proxy stands in front of no registry, and gives every request the same answer.
type proxy struct {
	status int
	header http.Header
	asked  int
}

func (p *proxy) RoundTrip(request *http.Request) (*http.Response, error) {
	p.asked++
	return &http.Response{
		StatusCode: p.status, Status: http.StatusText(p.status), Header: p.header, Request: request,
		Body: io.NopCloser(strings.NewReader("<html>")),
	}, nil
}

func (p *proxy) client(t *testing.T) *client.Client {
	c, err := client.New("http://127.0.0.1", "token", client.WithHTTPClient(&http.Client{Transport: p}))
	assert.NoError(t, err)
	return c
}

func TestOnlyWhatMayPassLaterIsRepeated(t *testing.T) {
	for name, test := range map[string]struct {
		proxy
		tries  int
		waited time.Duration // on the fake clock, at least
		code   models.ErrorCode
		says   string
	}{
		"unavailable": {
			proxy: proxy{status: 503}, tries: 5, waited: 1500 * time.Millisecond,
			code: models.Unavailable, says: "127.0.0.1 answered Service Unavailable",
		},
		"throttled":    {proxy: throttling("7"), tries: 5, waited: 28 * time.Second, code: models.Throttled},
		"for too long": {proxy: throttling("900"), tries: 1, code: models.Throttled},
		"a fault":      {proxy: proxy{status: 500}, tries: 1},
		"a conflict":   {proxy: proxy{status: 409}, tries: 1, code: models.Conflicting},
		"a redirect": {
			proxy: proxy{status: 301, header: http.Header{"Location": {"https://127.0.0.1/"}}},
			tries: 1, says: "points to https://127.0.0.1/",
		},
		"another's 200": {proxy: proxy{status: 200}, tries: 1, says: "does not answer as featreg does"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				_, err := test.client(t).Submit(t.Context(), 1)
				assert.Refused(t, err, test.code, test.says)
				assert.Equal(t, test.asked, test.tries)
				assert.True(t, time.Since(start) >= test.waited, "it waited only %v", time.Since(start))
			})
		})
	}
}

func throttling(retryAfter string) proxy {
	return proxy{status: http.StatusTooManyRequests, header: http.Header{"Retry-After": {retryAfter}}}
}

func TestTheContextEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := &proxy{status: http.StatusServiceUnavailable, header: http.Header{"Retry-After": {"20"}}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := busy.client(t).Me(ctx)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.Refused(t, err, models.Unavailable)
		assert.Equal(t, busy.asked, 1)
	})
}

func TestTextThatIsNotUTF8IsNeverSentAltered(t *testing.T) {
	unused := &proxy{status: http.StatusOK}
	c := unused.client(t)
	for _, proposal := range []models.Proposal{
		{Title: "\xff"},
		{Title: "t", Ops: []models.Op{{Value: models.Object{{Key: "name", Value: "\"\xff\""}}}}},
	} {
		if _, err := c.Propose(t.Context(), proposal); err == nil || unused.asked != 0 {
			t.Errorf("%q: %d requests, %v", proposal.Title, unused.asked, err)
		}
	}
}

func TestTheURLIsCheckedAndMayNameTheAPI(t *testing.T) {
	t.Parallel()
	badURLs := []string{
		"", "127.0.0.1:8080", "ftp://127.0.0.1", "http://", "http://me:hunter2@127.0.0.1", "http://127.0.0.1?a=b",
	}
	for _, bad := range badURLs {
		if _, err := client.New(bad, "token"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", bad, err)
		}
	}
	s := rest.New(t)
	for _, ending := range []string{"/", "/api/v1", "/api/v1/"} {
		c, err := client.New(s.URL+ending, s.Token(s.Viewer)+"\n")
		assert.NoError(t, err)
		_, err = c.Me(t.Context())
		assert.NoError(t, err)
	}
}
