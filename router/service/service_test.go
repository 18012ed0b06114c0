package service_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

const oneRead = `{"ids": ["u_42"], "featureIds": [100231]}`

// expect sends "METHOD URL" straight to the handler. want is the whole answer if it is JSON, and else a part.
func expect(t *testing.T, handler http.Handler, call, token, body string, status int, want models.JSON) {
	t.Helper()
	method, url, _ := strings.Cut(strings.Replace(call, " /", " http://127.0.0.1:8081/", 1), " ")
	request := httptest.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	answer := httptest.NewRecorder()
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	handler.ServeHTTP(answer, request)
	assert.True(t, answer.Code == status, "%s %.80s: got %d %s, want %d", call, body, answer.Code, answer.Body, status)
	if want.IsObject() {
		rt.SameJSON(t, assert.Must(models.ParseJSON(answer.Body.String()))(t), want)
		return
	}
	assert.Contains(t, answer.Body.String(), string(want))
}

func TestTheCallsAndTheirRefusals(t *testing.T) {
	server := testkit.Redis(t)
	r := rt.New(t)
	server.Do("HSET", "u_42", "clk7", "17")
	server.Do("HSET", `u_"<`, "clk7", "a\n\x01")
	server.Do("HSET", "u_7", "clk7", `[{"id":127525757991925097}]`)
	r.Deploy("c.json", rt.Redisson(server))
	handler := service.New(r.Router, service.Options{})
	expect(t, handler, "GET /healthz", "", "", 200, "ok")
	expect(t, handler, "GET /readyz", "", "", 503, "not ready")
	expect(t, handler, "POST /v1/features", "", oneRead, 503, "has not loaded")

	r.Put(rt.Source(12, models.SourceRedis, `{"clientId":"c"}`), rt.Feature(100231, 12, `{"field":"clk7"}`),
		rt.Registration(500231, 100231, models.KeyTypeUID, "u_", "", "double", `{}`),
		rt.Registration(2, 100231, models.KeyTypeUID, "u_", "", "map_list", `{}`))
	const found = `{"values": {"u_42": {"100231": "17"}}, "errors": []}`
	for _, test := range []struct {
		call, body string
		status     int
		want       models.JSON
	}{
		{call: "GET /readyz", body: "", status: 200, want: "ready"},
		{call: "POST /v1/features", body: oneRead, status: 200, want: found},
		{
			call:   "POST /v1/features",
			body:   `{"ids": ["u_\"<"], "featureIds": [100231], "timeoutMs": 40000}`,
			status: 200, want: `{"values": {"u_\"<": {"100231": "a\n\u0001"}}, "errors": []}`,
		},
		{
			call:   "POST /v1/features",
			body:   `{"ids": [], "featureIds": [1]}`,
			status: 200, want: `{"values": {}, "errors": []}`,
		},
		{
			call:   "POST /v1/feature-groups",
			body:   `{"groups": [` + oneRead + `,` + oneRead + `]}`,
			status: 200, want: `{"groups": [` + found + `,` + found + `]}`,
		},
		{
			call:   "POST /v1/registrations",
			body:   `{"registerIds": [500231], "uid": "42"}`,
			status: 200, want: `{"values": {"500231": {"42": 17}}, "errors": []}`,
		},
		{
			call:   "POST /v1/registrations",
			body:   `{"registerIds": [2], "uid": "7"}`,
			status: 200, want: `{"values": {"2": {"7": [{"id": 127525757991925097}]}}, "errors": []}`,
		},
		{call: "POST /v1/features", body: `{"ids": ["a"]}`, status: 422, want: "featureIds is required"},
		{call: "POST /v1/features", body: `{"ids": ["a"], "feature_ids": [1]}`, status: 422, want: "feature_ids"},
		{call: "POST /v1/features", body: oneRead + oneRead, status: 422, want: "more after"},
		{
			call:   "POST /v1/features",
			body:   `{"featureIds": [1], "ids": [""` + strings.Repeat(`,""`, router.MaxIDs) + `]}`,
			status: 413, want: "10000 ids",
		},
		{
			call:   "POST /v1/features",
			body:   `{"featureIds": [1], "ids": ["` + strings.Repeat("x", router.MaxIDBytes+1) + `"]}`,
			status: 413, want: "1025 bytes",
		},
		{call: "POST /v1/features", body: strings.Repeat(" ", service.MaxBodyBytes+1), status: 413, want: "8 MiB"},
		{call: "POST http://rebound.example/v1/features", body: oneRead, status: 403, want: "loopback"},
		{call: "POST /v1/trial", body: `{}`, status: 404, want: "not found"},
	} {
		expect(t, handler, test.call, "", test.body, test.status, test.want)
	}

	guarded := service.New(r.Router, service.Options{Token: "apps", LiveReadToken: "featreg"})
	expect(t, guarded, "GET /readyz", "", "", 200, "ready")
	expect(t, guarded, "POST http://router.example/v1/features", "apps", oneRead, 200, found)
	expect(t, guarded, "POST /v1/features", "", oneRead, 401, "token")
	expect(t, guarded, "POST /v1/features", "featreg", oneRead, 401, "token")
	expect(t, guarded, "POST /v1/trial", "apps", `{}`, 401, "token")
	expect(t, guarded, "POST /v1/trial", "featreg", `{"keys": {"uid": "42"}, "chains": [{}]}`, 422, "each a source")
}
