package api_test

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestBadInputNamesItsFieldAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := withClicks(t)
	token := c.Token(c.Admin)
	op := func(fields string) string {
		return `{"title":"t","ops":[{"op":"delete","kind":"registration","id":500231},{` + fields + `}]}`
	}
	value := func(fields string) string {
		return op(`"op":"put","kind":"feature","id":100231,"value":{` + fields + `}`)
	}
	const propose = "POST /changes"
	for _, test := range []struct{ name, line, body, path, says string }{
		{"no body", propose, "", "title", "needs a title"},
		{"not JSON", propose, "title=t", "body", "malformed at byte 1"},
		{"cut short", propose, `{"title":"t","ops":[{"op":"pu`, "ops[0].op", "unexpected EOF"},
		{"text after the end", propose, `{"title":"t"} x`, "body", "malformed"},
		{"a comma too many", propose, value(`"name":"n",`), "ops[1].value", "malformed"},
		{"an array", propose, `[]`, "body", "must be a JSON object"},
		{"unknown field", propose, `{"titel":"t"}`, "titel", "the fields are title, description, ops, draft"},
		{"field in another case", propose, `{"Title":"t"}`, "Title", "there is no field"},
		{"unknown field of an operation", propose, op(`"values":{}`), "ops[1].values", "there is no field"},
		{"unknown field of an item", propose, value(`"nmae":"n"`), "ops[1].value.nmae", "there is no field"},
		{"field where none is taken", "POST /releases/1/revert", `{"force":true}`, "force", "there is no field"},
		{"repeated key", propose, `{"title":"a","title":"b"}`, "title", "given twice"},
		{
			"repeated key in a config",
			propose,
			value(`"feature_config":{"field":"a","fi\u0065ld":"b"}`),
			"ops[1].value.feature_config.field",
			"given twice",
		},
		{"invalid UTF-8", propose, "{\"title\":\"\xff\"}", "title", "invalid UTF-8"},
		{
			"invalid UTF-8 in a config",
			propose,
			value("\"feature_config\":{\"field\":\"\xc3\"}"),
			"ops[1].value.feature_config.field",
			"invalid UTF-8",
		},
		{"half a surrogate pair", propose, value(`"name":"\ud83d"`), "ops[1].value.name", "surrogate"},
		{"NUL", propose, value(`"name":"\u0000"`), "ops[1].value.name", "not text"},
		{"number for text", propose, `{"title":1}`, "title", "must be text"},
		{"text for a truth value", propose, `{"draft":"yes"}`, "draft", "true or false"},
		{"object for a list", propose, `{"ops":{}}`, "ops", "must be a JSON array"},
		{"number for an operation", propose, `{"ops":[1]}`, "ops[0]", "must be a JSON object"},
		{"null for an operation", propose, `{"title":"t","ops":[null]}`, "ops[0].kind", "kind must be"},
		{"list for a value", propose, op(`"value":[]`), "ops[1].value", "must be a JSON object"},
		{"unknown op", propose, op(`"op":"patch","kind":"feature","id":1`), "ops[1].op", "put or delete"},
		{
			"id past 64 bits",
			propose,
			op(`"op":"put","kind":"feature","id":9223372036854775808`),
			"ops[1].id",
			"whole number",
		},
		{
			"fraction for a column's number",
			propose,
			value(`"source_id":1.5`),
			"ops[1].value.source_id",
			"whole number",
		},
		{"unknown name", propose, value(`"source_id":"twelve"`), "ops[1].value.source_id", "no data source named"},
		{
			"deep config",
			propose,
			value(`"feature_config":` + strings.Repeat("[", 33) + strings.Repeat("]", 33)),
			"ops[1].value.feature_config",
			"32 levels",
		},
		{
			"endless nest",
			propose,
			value(`"feature_config":` + strings.Repeat("[", 20_000)),
			"ops[1].value.feature_config[0]",
			"max depth",
		},
		{"long title", propose, `{"title":"` + strings.Repeat("长", 201) + `"}`, "title", "the limit is 200"},
		{"fraction for a version", "POST /changes/1/approve", `{"version":1.5}`, "version", "whole number"},
		{"day for a time", "POST /tokens", `{"expires_at":"tomorrow"}`, "expires_at", "must be a time"},
		{"no policy", "PUT /teams/ads", `{}`, "policy.approvals", "from 1"},
		{"no revision", "POST /features/100231/revert", `{}`, "revision", "required"},
		{"text for an id", "GET /changes/x", "", "id", "invalid integer"},
		{"page too large", "GET /features?limit=1001", "", "limit", "1000"},
		{"unknown sort", "GET /features?sort=size", "", "sort", "id, name"},
		{"unknown parameter", "GET /features/100231?rev=1", "", "rev", "unknown"},
		{"unknown status", "GET /changes?status=draft,open", "", "status", "in_review"},
		{"invalid UTF-8 in a search", "GET /features?q=%ff", "", "q", "not text"},
		{"invalid UTF-8 in a filter", "GET /changes?author=%ff", "", "author", "not text"},
		{"broken escape in a filter", "GET /features?team=100%", "", "query", "percent"},
		{"repeated filter", "GET /changes?status=draft&status=approved", "", "status", "given twice"},
		{"foreign cursor of items", "GET /features?cursor=x", "", "cursor", "start again"},
		{"foreign cursor of edits", "GET /releases/1/edits?cursor=-1", "", "cursor", "start again"},
		{"bare plus in a time", "GET /audit?since=2030-01-01T00:00:00+08:00", "", "since", "write + as %2B"},
		{"no time", "GET /revision", "", "at", "missing"},
		{"id without a kind", "GET /changes?id=1", "", "kind", "required"},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := c.Activity()
			answer := curl(t, c.Server, token, test.line, test.body).is(t, http.StatusUnprocessableEntity)
			problem := answer.refusal(t).Errors[0]
			deeper := strings.HasPrefix(problem.Path, test.path+"[")
			if problem.Path != test.path && !deeper || !strings.Contains(problem.Message.String(), test.says) {
				t.Errorf("%s: %s", problem.Path, problem.Message)
			}
			assert.Equal(t, c.Activity(), before)
		})
	}
}

// endless yields its text again and again.
type endless struct {
	text string
	read int
}

func (e *endless) Read(buffer []byte) (int, error) {
	for i := range buffer {
		buffer[i] = e.text[(e.read+i)%len(e.text)]
	}
	e.read += len(buffer)
	return len(buffer), nil
}

func TestABodyPastALimitIsRefusedWithoutBeingReadToItsEnd(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	token := s.Token(s.Admin)
	for _, test := range []struct {
		name, path, start, filler, key, says string
		declared                             int64
		mostRead                             int
	}{
		{"declared length", "/changes", "", " ", "", "134217728 bytes", 128<<20 + 1, 0},
		{"small route", "/users", `{"name":"`, "a", "", "1048576 bytes", -1, 2 << 20},
		{"small route with a key", "/users", `{"name":"`, "a", "k", "1048576 bytes", -1, 2 << 20},
		{"operations", "/changes", `{"ops":[`, "{},", "", "ops can have up to 250000", -1, 1 << 20},
		{"items", "/drift/adopt", `{"items":[`, "{},", "", "items can have up to 250000", -1, 1 << 20},
		{"one operation", "/plan", `{"ops":[{"value":{"name":"`, "a", "", "8388608 bytes", -1, 9 << 20},
	} {
		t.Run(test.name, func(t *testing.T) {
			filler := &endless{text: test.filler}
			request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, api.Prefix+test.path,
				io.MultiReader(strings.NewReader(test.start), filler))
			request.ContentLength = test.declared
			request.Header.Set("Authorization", "Bearer "+token)
			request.Header.Set("Idempotency-Key", test.key)
			answer := httptest.NewRecorder()
			s.Echo.ServeHTTP(answer, request)
			refused := reply{status: answer.Code, header: answer.Header(), body: answer.Body.String()}
			refused.is(t, http.StatusRequestEntityTooLarge).holds(t, test.says).refusal(t)
			if filler.read > test.mostRead {
				t.Errorf("read %d bytes", filler.read)
			}
		})
	}
}

func TestALongRefusalIsCutAndSaysSo(t *testing.T) {
	t.Parallel()
	c := teamOf(rest.New(t))
	ops := make([]models.Op, 1005)
	for i := range ops {
		ops[i] = site.Put(models.Feature, int64(i+1),
			fmt.Sprintf(`{"source_id":99,"feature_config":{"field":"f%d"}}`, i))
	}
	_, err := c.owner.Propose(t.Context(), models.Proposal{Title: "Orphans", Ops: ops})
	refusal := refusalOf(t, err, models.Invalid)
	assert.Equal(t, []int{len(refusal.Errors), refusal.Omitted}, []int{1000, 5})
}

func TestAnUnknownPathOrMethodIsAProblemDocument(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	for _, line := range []string{"GET /feature", "GET /features/1/nothing", "GET /", "GET "} {
		curl(t, s, s.Token(s.Viewer), line, "").is(t, http.StatusNotFound).refusal(t)
	}
	answer := curl(t, s, "", "DELETE /changes/1", "").is(t, http.StatusMethodNotAllowed)
	answer.refusal(t)
	assert.Equal(t, answer.header.Get("Allow"), "GET, PUT")
}

func TestAFaultIsLoggedAndNotShown(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	s := rest.Serve(t, site.New(t), api.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	viewer := s.Client(s.Viewer, client.WithAttempts(1))
	s.DB.Exec(t, "ALTER TABLE featreg_changes RENAME TO moved")
	fault := refusalOf(t, assert.ErrorOf(client.Collect(viewer.Changes(t.Context(), client.ChangeFilter{}))), "")
	if fault.Status != http.StatusInternalServerError || strings.Contains(fault.Error(), "featreg_changes") ||
		!strings.Contains(log.String(), "featreg_changes") {
		t.Errorf("answered %v, and logged %s", fault, &log)
	}

	s.DB.Exec(t, "ALTER TABLE featreg_state RENAME TO gone")
	_, err := viewer.Item(t.Context(), clicksFeature)
	assert.Equal(t, refusalOf(t, err, models.Unavailable).RetryAfter, time.Second)
}

func TestABodyMayStartWithAByteOrderMark(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	curl(t, s, s.Token(s.Owner), "POST /changes", "\ufeff{\r\n\"title\": \"From Notepad\", \"draft\": true}\r\n").
		is(t, http.StatusCreated)
}

func TestAFaultKeepsItsPathWhereverItFallsInTheBody(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	token := s.Token(s.Viewer)
	for padding := 0; padding < 9000; padding += 97 {
		op := `{"value":{"feature_config":{"filter":"` + strings.Repeat("x", 300) + `","a":1,"a":2}}}`
		body := `{"ops":[` + strings.Repeat(" ", padding) + op + `]}`
		refusal := curl(t, s, token, "POST /plan", body).refusal(t)
		assert.Equal(t, refusal.Errors[0].Path, "ops[0].value.feature_config.a")
	}
}
