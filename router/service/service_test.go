package service_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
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
	request, answer := httptest.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)), httptest.NewRecorder()
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	handler.ServeHTTP(answer, request)
	got, _ := models.ParseJSON(answer.Body.String())
	if answer.Code != status || want.IsObject() && !got.Equal(want) || !want.IsObject() && !strings.Contains(answer.Body.String(), string(want)) {
		t.Errorf("%s %.80s: got %d %s, want %d %s", call, body, answer.Code, answer.Body, status, want)
	}
}

func TestTheCallsAndTheirRefusals(t *testing.T) {
	server, r := testkit.Redis(t), rt.New(t)
	server.Do("HSET", "u_42", "clk7", "17")
	server.Do("HSET", `u_"<`, "clk7", "a\n\xff")
	server.Do("HSET", "u_7", "clk7", `[{"id":127525757991925097}]`)
	r.Deploy("c.json", rt.Redisson(server))
	handler := service.New(r.Router, service.Options{})
	expect(t, handler, "GET /healthz", "", "", 200, "ok")
	expect(t, handler, "GET /readyz", "", "", 503, "not ready")
	expect(t, handler, "POST /v1/features", "", oneRead, 503, "has not loaded")

	r.Put(rt.Source(12, models.SourceRedis, `{"clientId":"c"}`), rt.Feature(100231, 12, `{"field":"clk7"}`),
		rt.Registration(500231, 100231, models.KeyTypeUID, "u_", "", "double", `{}`), rt.Registration(2, 100231, models.KeyTypeUID, "u_", "", "map_list", `{}`))
	const found = `{"values": {"u_42": {"100231": "17"}}, "errors": []}`
	for _, test := range []struct {
		call, body string
		status     int
		want       models.JSON
	}{
		{"GET /readyz", "", 200, "ready"},
		{"POST /v1/features", oneRead, 200, found},
		{"POST /v1/features", `{"ids": ["u_\"<"], "featureIds": [100231], "timeoutMs": 40000}`, 200, `{"values": {"u_\"<": {"100231": "a\n\ufffd"}}, "errors": []}`},
		{"POST /v1/features", `{"ids": [], "featureIds": [1]}`, 200, `{"values": {}, "errors": []}`},
		{"POST /v1/feature-groups", `{"groups": [` + oneRead + `,` + oneRead + `]}`, 200, `{"groups": [` + found + `,` + found + `]}`},
		{"POST /v1/registrations", `{"registerIds": [500231], "uid": "42"}`, 200, `{"values": {"500231": {"42": 17}}, "errors": []}`},
		{"POST /v1/registrations", `{"registerIds": [2], "uid": "7"}`, 200, `{"values": {"2": {"7": [{"id": 127525757991925097}]}}, "errors": []}`},
		{"POST /v1/features", `{"ids": ["a"]}`, 422, "featureIds is required"},
		{"POST /v1/features", `{"ids": ["a"], "feature_ids": [1]}`, 422, "feature_ids"},
		{"POST /v1/features", oneRead + oneRead, 422, "more after"},
		{"POST /v1/features", `{"featureIds": [1], "ids": [""` + strings.Repeat(`,""`, router.MaxIDs) + `]}`, 413, "10000 ids"},
		{"POST /v1/features", `{"featureIds": [1], "ids": ["` + strings.Repeat("x", router.MaxIDBytes+1) + `"]}`, 413, "1025 bytes"},
		{"POST /v1/features", strings.Repeat(" ", service.MaxBodyBytes+1), 413, "8 MiB"},
		{"POST http://rebound.example/v1/features", oneRead, 403, "loopback"},
		{"POST /v1/trial", `{}`, 404, "not found"},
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
