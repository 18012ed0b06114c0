package client_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/client"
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
	site.Check(t, err)

	change, err := owner.Propose(t.Context(), models.Proposal{Title: "Clicks", Ops: site.Clicks()})
	site.Check(t, err)
	all, err := client.Collect(s.Client(s.Viewer).Changes(t.Context(), client.ChangeFilter{}))
	if err != nil || len(all) != 1 || change.ID != all[0].ID || tries.Load() != 4 {
		t.Fatalf("after %d tries: %+v, %v", tries.Load(), all, err)
	}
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
	site.Check(t, err)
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
		"unavailable":   {proxy{status: 503}, 5, 1500 * time.Millisecond, models.Unavailable, "127.0.0.1 answered Service Unavailable"},
		"throttled":     {proxy{status: 429, header: http.Header{"Retry-After": {"7"}}}, 5, 28 * time.Second, models.Throttled, ""},
		"for too long":  {proxy{status: 429, header: http.Header{"Retry-After": {"900"}}}, 1, 0, models.Throttled, ""},
		"a fault":       {proxy{status: 500}, 1, 0, "", ""},
		"a conflict":    {proxy{status: 409}, 1, 0, models.Conflicting, ""},
		"a redirect":    {proxy{status: 301, header: http.Header{"Location": {"https://127.0.0.1/"}}}, 1, 0, "", "points to https://127.0.0.1/"},
		"another's 200": {proxy{status: 200}, 1, 0, "", "does not answer as featreg does"},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			_, err := test.client(t).Submit(t.Context(), 1)
			if err == nil || test.asked != test.tries || time.Since(start) < test.waited || models.CodeOf(err) != test.code || !strings.Contains(err.Error(), test.says) {
				t.Errorf("%s: %d tries in %v: %v", name, test.asked, time.Since(start), err)
			}
		})
	}
}

func TestTheContextEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		busy := &proxy{status: http.StatusServiceUnavailable, header: http.Header{"Retry-After": {"20"}}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := busy.client(t).Me(ctx)
		if !errors.Is(err, context.DeadlineExceeded) || models.CodeOf(err) != models.Unavailable || busy.asked != 1 {
			t.Errorf("%d tries: %v", busy.asked, err)
		}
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
	for _, bad := range []string{"", "127.0.0.1:8080", "ftp://127.0.0.1", "http://", "http://me:hunter2@127.0.0.1", "http://127.0.0.1?a=b"} {
		if _, err := client.New(bad, "token"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", bad, err)
		}
	}
	s := rest.New(t)
	for _, ending := range []string{"/", "/api/v1", "/api/v1/"} {
		c, err := client.New(s.URL+ending, s.Token(s.Viewer)+"\n")
		site.Check(t, err)
		_, err = c.Me(t.Context())
		site.Check(t, err)
	}
}
