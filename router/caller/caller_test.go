package caller_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

const (
	uid      = models.KeyTypeUID
	did      = models.KeyTypeDID
	uniqueID = models.KeyTypeUniqueID
	nid      = models.KeyTypeNID

	crossCityOperators = "distinct cityId | filter cityId != {departCityId} | sort score desc | limit 3"
)

func onRedis(t *testing.T, servers ...*testkit.RedisServer) *rt.Rig {
	r := rt.New(t)
	r.Deploy("main.json", rt.Redisson(servers...))
	r.Deploy("wlist_7.properties", "featreg.redis=main.json")
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"main"}`), rt.Feature(10, 1, `{"field":"v"}`))
	return r
}

func TestEachSortOfKeyIsBuiltReadAndStripped(t *testing.T) {
	t.Parallel()
	server := testkit.Redis(t)
	for id, value := range map[string]string{
		"u_1": "1.5", "D_d_v2": "a|b", "q": "7",
		"3_item_8": "8", "3_item_9": "nine", "emb_5vector": "0.5,1",
	} {
		server.Do("HSET", id, "v", value)
	}
	r := onRedis(t, server)
	local := func(id int64, loader string) *models.Item {
		item := rt.Registration(id, 0, did, "", "", loader, `{}`)
		item.Row = item.Row.With(models.ColRegisterType, models.Int(1))
		return item
	}
	r.Put(
		rt.Registration(1, 10, uid, "u_", "", "double", `{}`),
		rt.Registration(2, 10, did, "D_", "_v2", "string_list", `null`),
		rt.Registration(3, 10, uniqueID, "", "", "stars", `{}`),
		rt.Registration(4, 10, nid, "item_", "", "long", `{"dyprefix":"entitytype1_"}`),
		rt.Registration(5, 10, nid, "emb_", "vector", "float_vector", `{}`),
		rt.Registration(6, 10, uid, "u_", "", "unheard_of", `{}`),
		rt.Registration(7, 10, uid, "", "", "string", `{"keyTemplate":"{uid}_{scene}"}`),
		rt.Registration(8, 99, uid, "u_", "", "string", `{}`),
		local(20, "Echo"), local(21, "Broken"), local(22, "Absent"),
	)
	c := caller.New(r.Router, caller.Options{
		Conversions: map[string]caller.Conversion{"stars": func(raw string) (any, error) { return raw + "*", nil }},
		Loaders: map[string]caller.Loader{
			"Echo": func(_ context.Context, recipe *models.Recipe, request *caller.Request) (map[string]any, error) {
				return map[string]any{request.DID: recipe.ID}, nil
			},
			"Broken": func(context.Context, *models.Recipe, *caller.Request) (map[string]any, error) {
				return nil, errors.New("out of order")
			},
		},
	})
	answer, err := c.Get(t.Context(), []int64{1, 2, 3, 4, 5, 6, 7, 8, 9, 20, 21, 22}, caller.Request{
		UID: "1", DID: "d", UniqueID: "q", NIDs: []string{"8", "9", "10", "8"}, EntityType: "3", Buckets: []string{"5"},
	})
	assert.NoError(t, err)
	rt.SameJSON(t, answer, `{"values": {"1": {"1": 1.5}, "2": {"d": ["a", "b"]}, "3": {"q": "7*"}, "4": {"8": 8},
		"5": {"5": [0.5, 1]}, "8": {}, "20": {"d": 20}},
		"errors": [
		{"registerId": 6, "message": "registration 6: no conversion is registered as \"unheard_of\""},
		{"registerId": 7, "message": "registration 7: the request has no scene"},
		{"registerId": 9, "message": "registration 9: no such registration"},
		{"registerId": 22, "message": "registration 22: no loader is registered as \"Absent\""},
		{"registerId": 4, "message": "registration 4: long: not a whole number"},
		{"registerId": 8, "message": "registration 8: no such feature"},
		{"registerId": 21, "message": "registration 21: out of order"}]}`)
	if vector, _ := caller.Value[[]float32](answer, 5, "5"); len(vector) != 2 {
		t.Errorf("the vector is a %T", answer.Values[5]["5"])
	}
}

func TestCrossCityInterestNeedsNoCustomCode(t *testing.T) {
	t.Parallel()
	topologies := map[string][]*testkit.RedisServer{
		"single":  {testkit.Redis(t)},
		"cluster": testkit.RedisCluster(t),
	}
	for name, servers := range topologies {
		rows := []string{"RPUSH", "wlist:1:imei9_1"}
		for _, row := range [][2]any{{2, 9}, {1, 99}, {3, 10}, {2, 50}, {4, 0.5}, {5, 0.75}} {
			rows = append(rows, fmt.Sprintf(`{"cityId":%v,"score":%v,"at":0}`, row[0], row[1]))
		}
		servers[0].Do(rows...)
		servers[0].Do("RPUSH", "wlist:2:imei9", `{"strength":0.1}`, `{"strength":0.8}`)
		r := onRedis(t, servers...)
		r.Put(
			rt.Source(5, models.SourceWList, `{"clientId":"7","tableId":1}`),
			rt.Feature(400001, 5, `{"field":"cityId","rowFields":"cityId,score","isAsc":true}`),
			rt.Source(6, models.SourceWList, `{"clientId":"7","tableId":2}`),
			rt.Feature(400002, 6, `{"field":"strength","limit":1}`),
			rt.Registration(600100, 400001, did, "", "", "map_list",
				`{"keyTemplate":"{did}_{departCityId}","operators":"`+crossCityOperators+`"}`),
			rt.Registration(600101, 400002, did, "", "", "double", `{}`),
		)
		t.Run(name, func(t *testing.T) {
			answer, err := caller.New(r.Router, caller.Options{}).Get(t.Context(), []int64{600100, 600101},
				caller.Request{DID: "imei9", Context: map[string]string{"departCityId": "1"}})
			assert.NoError(t, err)
			rt.SameJSON(t, answer, `{"errors": [], "values": {"600101": {"imei9": 0.8},
				"600100": {"imei9": [
					{"cityId": 3, "score": 10}, {"cityId": 2, "score": 9}, {"cityId": 5, "score": 0.75}]}}}`)
		})
	}
}

func TestATemplateCannotMultiplyARequest(t *testing.T) {
	r := rt.New(t)
	r.Put(rt.Registration(1, 10, nid, "", "", "string", `{"keyTemplate":"{nid}{pad}"}`))
	_, err := caller.New(r.Router, caller.Options{}).Get(t.Context(), []int64{1},
		caller.Request{NIDs: make([]string, 10_000), Context: map[string]string{"pad": strings.Repeat("x", 1<<20)}})
	assert.Refused(t, err, models.TooLarge)
}

func TestConversions(t *testing.T) {
	for _, test := range []struct{ mapFunc, raw, want string }{ // no want: it is refused
		{mapFunc: "double", raw: " 1e3\n", want: "1000"},
		{mapFunc: "double", raw: "NaN"},
		{mapFunc: "double", raw: ""},
		{mapFunc: "float", raw: "1e39"},
		{mapFunc: "long", raw: "127525757991925097", want: "127525757991925097"},
		{mapFunc: "int", raw: "1.5"},
		{mapFunc: "bool", raw: "1", want: "true"},
		{mapFunc: "string_list", raw: "", want: "[]"},
		{mapFunc: "string_list", raw: "a||[b", want: `["a","","[b"]`},
		{mapFunc: "string_list", raw: `["a|b",1]`, want: `["a|b","1"]`},
		{mapFunc: "string_list", raw: "[x]|y", want: `["[x]","y"]`},
		{mapFunc: "double_list", raw: "1 2", want: "[1,2]"},
		{mapFunc: "float_vector", raw: "[1, 2]", want: "[1,2]"},
		{mapFunc: "long_list", raw: "1|22, 3", want: "[1,22,3]"},
		{mapFunc: "float_vector", raw: "1,,2"},
		{mapFunc: "float_vector", raw: "1,2|"},
		{mapFunc: "map", raw: `{"id":127525757991925097}`, want: `{"id":127525757991925097}`},
		{mapFunc: "map", raw: `{} x`},
		{mapFunc: "map_list", raw: `[1]`},
	} {
		value, err := caller.Conversions()[test.mapFunc](test.raw)
		if test.want == "" {
			assert.True(t, err != nil, "%s(%q) gave %v", test.mapFunc, test.raw, value)
			continue
		}
		assert.NoError(t, err)
		assert.Equal(t, string(assert.Must(json.Marshal(value))(t)), test.want)
	}
}
