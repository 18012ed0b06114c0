package service_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

// ranker is a router with the set ctr_v3: a user's clicks and an item's rate, from the field v.
type ranker struct {
	*rt.Rig
	handler http.Handler
}

func newRanker(t *testing.T, options service.Options) ranker {
	server := testkit.Redis(t)
	for id, value := range map[string]string{
		"u_42": "17", "u_43": "18", "i_7": "0.25", "i_9": "0.5", "i_bad": "many",
		"1_i_7": "1.7", "2_i_7": "2.7", "42@a": "1", "43@b": "2", "42@7": "3",
	} {
		server.Do("HSET", id, "v", value)
	}
	r := ranker{Rig: rt.New(t)}
	r.Deploy("c.json", rt.Redisson(server))
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"c"}`), rt.Feature(100231, 1, `{"field":"v"}`))
	r.putSet(1, "ctr_v3",
		rt.Named("clicks_7d", rt.Registration(500231, 100231, models.KeyTypeUID, "u_", "", "long", `{}`)),
		rt.Named("ctr_1d", rt.Registration(500300, 100231, models.KeyTypeNID, "i_", "", "double", `{}`)))
	r.handler = service.New(r.Router, options)
	return r
}

func (r ranker) putSet(id int64, name string, members ...*models.Item) {
	r.Put(append(members, rt.Set(id, name, members...))...)
}

func TestASetIsAnsweredInColumnsThatLineUpWithTheKeys(t *testing.T) {
	t.Parallel()
	r := newRanker(t, service.Options{})
	for _, test := range []struct{ body, errors, clicks, rates string }{
		{body: `{"uid": "42", "nids": ["7", "8", "9"]}`, clicks: `17`, rates: `0.25, null, 0.5`},
		{body: `{"uid": "0", "nids": ["9", "7", "9"], "requestId": "r"}`, clicks: `null`, rates: `0.5, 0.25, 0.5`},
		{body: `{"uids": ["43", "0", "42"], "nids": ["7"]}`, clicks: `18, null, 17`, rates: `0.25`},
		{
			body: `{"nids": ["bad", "7"]}`, clicks: `null`, rates: `null, 0.25`,
			errors: `{"registerId": 500231, "message": "registration 500231: the request has no uid"},
				{"registerId": 500300, "message": "registration 500300: double: not a finite number"}`,
		},
		{
			body: `{"uid": "42"}`, clicks: `17`,
			errors: `{"registerId": 500300, "message": "registration 500300: the request has no nid"}`,
		},
	} {
		want := `{"revision": 0, "errors": [` + test.errors + `], "columns": [
			{"registerId": 500231, "name": "clicks_7d", "values": [` + test.clicks + `]},
			{"registerId": 500300, "name": "ctr_1d", "values": [` + test.rates + `]}]}`
		expect(t, r.handler, "POST /v1/featuresets/ctr_v3", "", test.body, 200, models.JSON(want))
	}
}

func TestARequestMayMixEntityTypesAndPairUsersIDs(t *testing.T) {
	t.Parallel()
	r := newRanker(t, service.Options{})
	const uid, nid = models.KeyTypeUID, models.KeyTypeNID
	r.putSet(2, "混合",
		rt.Named("typed", rt.Registration(3, 100231, nid, "i_", "", "double", `{"dyprefix":"entitytype1_"}`)),
		rt.Named("device", rt.Registration(1, 100231, uid, "", "", "long", `{"keyTemplate":"{uid}@{did}"}`)),
		rt.Named("cross", rt.Registration(2, 100231, nid, "", "", "long", `{"keyTemplate":"{uid}@{nid}"}`)))
	const keys = `"uids": ["42", "43"], "dids": ["a", "b"], "nids": ["7", "7", "7"], "entityTypes": ["2", "1", "2"]`
	const ambiguous = `[{"registerId": 2, "message":
		"registration 2: it needs one uid for each nid, and the request's uids do not line up with those"}]`
	expect(t, r.handler, "POST /v1/featuresets/%E6%B7%B7%E5%90%88", "", `{`+keys+`}`, 200,
		`{"revision": 0, "errors": `+ambiguous+`, "columns": [
		{"registerId": 3, "name": "typed", "values": [2.7, 1.7, 2.7]},
		{"registerId": 1, "name": "device", "values": [1, 2]},
		{"registerId": 2, "name": "cross", "values": [null, null, null]}]}`)
	expect(t, r.handler, "POST /v1/registrations", "", `{"registerIds": [3, 2, 1, 3], `+keys+`}`, 200,
		`{"values": {"1": {"42": 1, "43": 2}, "3": {"2_7": 2.7, "1_7": 1.7}}, "errors": `+ambiguous+`}`)
	expect(t, r.handler, "POST /v1/registrations", "", `{"registerIds": [2], "uids": ["42"], "nids": ["7"]}`, 200,
		`{"values": {"2": {"7": 3}}, "errors": []}`)
	expect(t, r.handler, "POST /v1/registrations", "", `{"registerIds": [1], "uids": ["1"], "dids": ["a", "b"]}`, 200,
		"dids do not line up")
}

func TestAMemberThatCannotBeReadCostsOnlyItsColumn(t *testing.T) {
	t.Parallel()
	half := func(context.Context, *models.Recipe, *caller.Request) (map[string]any, error) {
		return map[string]any{"8": "near", "other": 1}, errors.New("out of order")
	}
	r := newRanker(t, service.Options{Caller: caller.Options{Loaders: map[string]caller.Loader{"Half": half}}})
	r.Put(rt.Source(2, models.SourceRedis, `{"clientId":"absent"}`), rt.Feature(2, 2, `{"field":"v"}`))
	r.putSet(2, "rough",
		rt.Named("a", rt.LocalFill(1, models.KeyTypeNID, "InTheApp")),
		rt.Named("b", rt.Registration(2, 2, models.KeyTypeNID, "i_", "", "double", `{}`)),
		rt.Named("c", rt.LocalFill(3, models.KeyTypeNID, "Half")),
		rt.Named("d", rt.Registration(4, 100231, models.KeyTypeNID, "i_", "", "string", `{}`)),
		rt.Named("e", rt.Registration(5, 100231, models.KeyTypeNID, "i_", "", "string", `{}`)))
	r.Apply([]models.Edit{{Kind: models.Registration, ID: 5}})
	expect(t, r.handler, "POST /v1/featuresets/rough", "", `{"nids": ["7", "8"]}`, 200, `{"revision": 0, "errors": [
		{"registerId": 1, "message": "registration 1: no loader is registered as \"InTheApp\""},
		{"registerId": 5, "message": "registration 5: no such registration"},
		{"registerId": 2, "message": "registration 2: source 2: absent.json: the client file is missing"},
		{"registerId": 3, "message": "registration 3: out of order"}], "columns": [
		{"registerId": 1, "name": "a", "values": [null, null]},
		{"registerId": 2, "name": "b", "values": [null, null]},
		{"registerId": 3, "name": "c", "values": [null, "near"]},
		{"registerId": 4, "name": "d", "values": ["0.25", null]},
		{"registerId": 5, "name": "e", "values": []}]}`)
}

func TestACallForASetIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	const call = "POST /v1/featuresets/ctr_v3"
	bare := rt.New(t)
	handler := service.New(bare.Router, service.Options{})
	expect(t, handler, call, "", `{}`, 503, "has not loaded")
	bare.PutRedisFeature()
	expect(t, handler, call, "", `{}`, 404, "are not in the three tables")

	r := newRanker(t, service.Options{Token: "apps"})
	expect(t, r.handler, "POST /v1/featuresets/other", "", `{}`, 401, "token")
	expect(t, r.handler, "POST /v1/featuresets/other", "apps", `{}`, 404, "no feature set named")
	for body, want := range map[string]models.JSON{
		`{"uid": "1", "uids": ["2"]}`:                "give uid or uids, not both",
		`{"dids": ["a", ""]}`:                        "dids holds an empty value",
		`{"nids": ["1", "2"], "entityTypes": ["1"]}`: "one value for each nid",
		`{"registerIds": [1]}`:                       "registerIds",
	} {
		expect(t, r.handler, call, "apps", body, 422, want)
	}
	expect(t, r.handler, call, "apps", `{"requestId": "`+strings.Repeat("x", 257)+`"}`, 413, "257 bytes")
	expect(t, r.handler, call, "apps", `{"uids": ["1"`+strings.Repeat(`,"1"`, router.MaxIDs)+`]}`, 413, "10000 ids")
}

func TestTwoSetsCanSwapNamesInOneRelease(t *testing.T) {
	t.Parallel()
	r := newRanker(t, service.Options{})
	one, two := rt.Named("one", rt.LocalFill(1, 1, "L")), rt.Named("two", rt.LocalFill(2, 1, "L"))
	r.Put(one, two, rt.Set(1, "a", one), rt.Set(2, "b", two))
	r.Put(rt.Set(1, "b", one), rt.Set(2, "a", two))
	expect(t, r.handler, "POST /v1/featuresets/A", "", `{}`, 200, `"name":"two"`)
	expect(t, r.handler, "POST /v1/featuresets/b", "", `{}`, 200, `"name":"one"`)
	expect(t, r.handler, "POST /v1/featuresets/ctr_v3", "", `{}`, 404, "no feature set named")
	r.Apply([]models.Edit{{Kind: models.FeatureSet, ID: 2}})
	expect(t, r.handler, "POST /v1/featuresets/a", "", `{}`, 404, "no feature set named")
}
