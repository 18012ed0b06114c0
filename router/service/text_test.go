package service_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

func assertNothingReplaced(t *testing.T, answer string) {
	t.Helper()
	assert.NotContains(t, answer, "\ufffd", `\ufffd`)
}

func TestAValueIsExactOrNamedInErrors(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	r := rt.New(t)
	r.Deploy("c.json", rt.Redisson(server))
	r.PutRedisFeature()
	own := map[string]caller.Conversion{"own": func(raw string) (any, error) { return []string{raw}, nil }}
	handler := service.New(r.Router, service.Options{Caller: caller.Options{Conversions: own}})
	for _, test := range []struct{ mapFunc, config, good, bad string }{
		{mapFunc: "string", good: "好", bad: "a\xff"},
		{mapFunc: "own", good: `好\ufffe`, bad: "a\xff"},
		{mapFunc: "string_list", good: "好|b", bad: "a|\xff"},
		{mapFunc: "string_list", good: `["好\ud83d\ude00"]`, bad: `["\ud83d"]`},
		{mapFunc: "map", good: `{"a": "好"}`, bad: "{\"\xff\": 1}"},
		{mapFunc: "map_list", good: `[{"a": "好"}]`, bad: `[{"a": "\udc00"}]`},
		{mapFunc: "json", good: `"好"`, bad: "\"\xff\""},
		{mapFunc: "string_list", config: `"operators": "distinct value | limit 1"`, good: "好", bad: "a|\xff|\xfe"},
	} {
		server.Do("HSET", "good", "f", test.good)
		server.Do("HSET", "bad", "f", test.bad)
		member := rt.Registration(1, 1, models.KeyTypeNID, "", "", test.mapFunc, "{"+test.config+"}")
		r.Put(member, rt.Set(1, "s", member))
		for path, body := range map[string]string{
			service.RegistrationsPath:     `{"nids": ["good", "bad"], "registerIds": [1]}`,
			service.FeatureSetsPath + "s": `{"nids": ["good", "bad"]}`,
		} {
			_, got := post(t.Context(), handler, path, body)
			assert.Contains(t, got, "好", `"registerId":1,"message"`, "UTF-8")
			assertNothingReplaced(t, got)
		}
	}

	server.Do("HSET", "good", "f", "\ufffd") // which is text like any other
	server.Do("HSET", "bad", "f", "a\xff")
	const batch = `{"ids": ["good", "bad"], "featureIds": [1]}`
	const want = `{"values": {"good": {"1": "\ufffd"}, "bad": {}},
		"errors": [{"sourceId": 1, "featureIds": [1], "message": "source 1: a value is not UTF-8 text"}]}`
	expect(t, handler, "POST /v1/features", "", batch, 200, want)
	expect(t, handler, "POST /v1/feature-groups", "", `{"groups": [`+batch+`]}`, 200, `{"groups": [`+want+`]}`)
	for _, id := range []string{"\xff", `\ud800`} {
		expect(t, handler, "POST /v1/features", "", `{"ids": ["`+id+`"], "featureIds": [1]}`, 422, "UTF-8")
	}

	// Go has no need of text.
	stored, _ := r.Read([]string{"bad"}, 1).Get("bad", 1)
	assert.Equal(t, stored, "a\xff")
	r.Put(rt.Registration(1, 1, models.KeyTypeNID, "", "", "string", `{}`))
	app := caller.New(r.Router, caller.Options{})
	answer := assert.Must(app.Get(t.Context(), []int64{1}, caller.Request{NIDs: []string{"bad"}}))(t)
	converted, _ := caller.Value[string](answer, 1, "bad")
	assert.Equal(t, converted, "a\xff")
	written := string(r.Read([]string{"\xff"}, 1).AppendJSON(nil))
	assert.Contains(t, written, "an id is not UTF-8")
	assertNothingReplaced(t, written)
}

func TestALiveReadShowsBytesThatAreNotText(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	server.Do("HSET", "u", "f", "a\xff")
	r := rt.New(t)
	r.Deploy("c.json", rt.Redisson(server))
	web := httptest.NewServer(service.New(r.Router, service.Options{LiveReadToken: "featreg"}))
	defer web.Close()
	trial := models.Trial{Chains: []models.Chain{{
		Source:       rt.Source(1, models.SourceRedis, `{"clientId":"c"}`),
		Feature:      rt.Feature(1, 1, `{"field":"f"}`),
		Registration: rt.Registration(1, 1, models.KeyTypeUID, "", "", "string", `{}`),
	}}}
	trial.Keys.UID = "u"
	remote := assert.Must(service.NewRemote(web.URL, "featreg"))(t)
	reading := assert.Must(remote.Try(t.Context(), trial))(t).Readings[0][0]
	assert.Equal(t, reading.Raw, `"a\xff"`)
	assert.Equal(t, reading.Outcome, models.ReadUnconvertible)
}

func TestStoresThatSpeakJSONAlterNoValueAndNoID(t *testing.T) {
	t.Parallel()
	const good, bad = `{"f": "好\n"}`, `{"f": "\ud800"}`
	for _, test := range []struct {
		sourceType             int64
		file, setting, results string
	}{
		{sourceType: models.SourceNode, file: "node_c", setting: "node", results: good + "," + bad},
		{sourceType: models.SourceNode, file: "node_c", setting: "node", results: good + ",{\"f\": \"\\n\xff\"}"},
		{sourceType: models.SourcePersona, file: "persona", setting: "gateway", results: good + "," + bad},
		{sourceType: models.SourceWList, file: "wlist_c", setting: "gateway", results: "[" + good + "],[" + bad + "]"},
	} {
		store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			question, _ := io.ReadAll(request.Body)
			assertNothingReplaced(t, string(question))
			_, _ = fmt.Fprintf(w, `{"results": [%s]}`, test.results)
		}))
		t.Cleanup(store.Close)
		r := rt.New(t)
		r.Deploy(test.file+".properties", "featreg."+test.setting+"="+store.URL)
		r.Put(rt.Source(1, test.sourceType, `{"clientId": "c", "tableId": 1, "personasType": 2}`),
			rt.Feature(1, 1, `{"field":"f"}`))
		result := r.Read([]string{"good", "bad"}, 1)
		rt.SameJSON(t, result.Map(), `{"good": {"1": "好\n"}, "bad": {}}`)
		assert.ErrorContains(t, result.Failure(1), "UTF-8")
		assert.ErrorContains(t, r.Read([]string{"good", "\xff"}, 1).Failure(1), "UTF-8")
	}
}
