package api_test

import (
	"encoding/json"
	"errors"
	"io"
	"iter"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// The items of [site.Clicks].
var (
	clicksSource       = models.Ref{Kind: models.Datasource, ID: 12}
	clicksFeature      = models.Ref{Kind: models.Feature, ID: 100231}
	clicksRegistration = models.Ref{Kind: models.Registration, ID: 500231}
)

// reply is an answer as it came over the wire.
type reply struct {
	status int
	header http.Header
	body   string
}

// curl sends what the client would not, or shows what it would hide. line is a method
// and a path; headers are names and values in turn.
func curl(t testing.TB, s *rest.Server, token, line, body string, headers ...string) reply {
	t.Helper()
	return curlFrom(t, s, token, line, strings.NewReader(body), headers...)
}

func curlFrom(t testing.TB, s *rest.Server, token, line string, body io.Reader, headers ...string) reply {
	t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+api.Prefix+path, body)
	site.Check(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	site.Check(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	site.Check(t, err)
	return reply{response.StatusCode, response.Header, string(answer)}
}

func (r reply) is(t testing.TB, status int) reply {
	t.Helper()
	if r.status != status {
		t.Fatalf("status %d, want %d: %.1000s", r.status, status, r.body)
	}
	return r
}

func (r reply) holds(t testing.TB, parts ...string) reply {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.body, part) {
			t.Errorf("%s is missing from %.1000s", part, r.body)
		}
	}
	return r
}

// refusal reads a problem document.
func (r reply) refusal(t testing.TB) (refusal models.Refusal) {
	t.Helper()
	site.Check(t, json.Unmarshal([]byte(r.body), &refusal))
	if r.header.Get("Content-Type") != "application/problem+json" || refusal.Status != r.status || refusal.Title == "" || refusal.Detail == "" {
		t.Errorf("not a problem document: %d %v %.1000s", r.status, r.header, r.body)
	}
	return refusal
}

// result lets a test take a call's value in one expression: got(c.Me(ctx)).ok(t).
type result[T any] struct {
	value T
	err   error
}

func got[T any](value T, err error) result[T] { return result[T]{value, err} }

func gotAll[T any](items iter.Seq2[T, error]) result[[]T] { return got(client.Collect(items)) }

func (r result[T]) ok(t testing.TB) T {
	t.Helper()
	site.Check(t, r.err)
	return r.value
}

func (r result[T]) refused(t testing.TB, code models.ErrorCode) client.Error {
	t.Helper()
	refusal, isRefusal := errors.AsType[*client.Error](r.err)
	if !isRefusal || models.CodeOf(r.err) != code {
		t.Fatalf("got error %v, want %s", r.err, code)
	}
	return *refusal
}

func expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// team is a client for each role.
type team struct {
	*rest.Server
	viewer, owner, reviewer, admin *client.Client
}

func teamOf(s *rest.Server) team {
	return team{s, s.Client(s.Viewer), s.Client(s.Owner), s.Client(s.Reviewer), s.Client(s.Admin)}
}

func (c team) propose(t testing.TB, ops ...models.Op) *models.ChangeDetail {
	t.Helper()
	return got(c.owner.Propose(t.Context(), models.Proposal{Title: "A change", Ops: ops})).ok(t)
}

// ship approves and publishes a change.
func (c team) ship(t testing.TB, change *models.ChangeDetail) models.Release {
	t.Helper()
	got(c.reviewer.Approve(t.Context(), change.ID, models.Review{Version: change.Version})).ok(t)
	return got(c.owner.Publish(t.Context(), change.ID, models.Publication{})).ok(t)
}

func describeClicks(text string) models.Op {
	return site.Put(models.Feature, clicksFeature.ID, `{"description":`+string(models.Quote(text))+`}`)
}
