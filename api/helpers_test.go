package api_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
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
	assert.NoError(t, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	assert.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	assert.NoError(t, err)
	return reply{status: response.StatusCode, header: response.Header, body: string(answer)}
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
	assert.Contains(t, r.body, parts...)
	return r
}

// refusal reads a problem document.
func (r reply) refusal(t testing.TB) (refusal models.Refusal) {
	t.Helper()
	assert.NoError(t, json.Unmarshal([]byte(r.body), &refusal))
	if r.header.Get("Content-Type") != "application/problem+json" || refusal.Status != r.status ||
		refusal.Title == "" || refusal.Detail == "" {
		t.Errorf("not a problem document: %d %v %.1000s", r.status, r.header, r.body)
	}
	return refusal
}

// refusalOf returns the problem document of a call that was refused with the code.
func refusalOf(t testing.TB, err error, code models.ErrorCode) client.Error {
	t.Helper()
	assert.Refused(t, err, code)
	refusal, isRefusal := errors.AsType[*client.Error](err)
	assert.True(t, isRefusal, "%v did not come from the server", err)
	return *refusal
}

// team is a client for each role.
type team struct {
	*rest.Server
	viewer, owner, reviewer, admin *client.Client
}

func teamOf(s *rest.Server) team {
	return team{
		Server:   s,
		viewer:   s.Client(s.Viewer),
		owner:    s.Client(s.Owner),
		reviewer: s.Client(s.Reviewer),
		admin:    s.Client(s.Admin),
	}
}

func (c team) propose(t testing.TB, ops ...models.Op) *models.ChangeDetail {
	t.Helper()
	return assert.Must(c.owner.Propose(t.Context(), models.Proposal{Title: "A change", Ops: ops}))(t)
}

// ship approves and publishes a change.
func (c team) ship(t testing.TB, change *models.ChangeDetail) models.Release {
	t.Helper()
	assert.Must(c.reviewer.Approve(t.Context(), change.ID, models.Review{Version: change.Version}))(t)
	return assert.Must(c.owner.Publish(t.Context(), change.ID, models.Publication{}))(t)
}

func describeClicks(text string) models.Op {
	return site.Put(models.Feature, clicksFeature.ID, `{"description":`+string(models.Quote(text))+`}`)
}
