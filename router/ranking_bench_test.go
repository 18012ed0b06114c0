package router_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

// BenchmarkRanking is the router's own work on 500 items by 60 doubles, in one process, for profiles.
func BenchmarkRanking(b *testing.B) {
	server := testkit.Redis(b)
	server.Do("EVAL", `for n = 1, 500 do for f = 1, 60 do
		redis.call('HSET', 'i_' .. n, 'feature_' .. f, string.format('0.%06d', n * f * 31 % 1000000)) end end`, "0")
	r := rt.New(b)
	r.Deploy("c.json", rt.Redisson(server))
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"c"}`))
	var members []*models.Item
	var ids []int64
	for id := int64(1); id <= 60; id++ {
		members = append(members, rt.Registration(id, id, models.KeyTypeNID, "i_", "", "double", `{}`))
		ids = append(ids, id)
		r.Put(rt.Feature(id, 1, fmt.Sprintf(`{"field":"feature_%d"}`, id)))
	}
	r.Put(append(members, rt.Set(1, "rank", members...))...)
	var nids []string
	for n := range 500 {
		nids = append(nids, fmt.Sprint(n+1))
	}
	handler := service.New(r.Router, service.Options{})
	for path, body := range map[string]map[string]any{
		"featuresets/rank": {"nids": nids},
		"registrations":    {"nids": nids, "registerIds": ids},
	} {
		text := string(assert.Must(json.Marshal(body))(b))
		b.Run(path, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				answer := &httptest.ResponseRecorder{} // it keeps no body
				request := httptest.NewRequest(http.MethodPost, "http://127.0.0.1/v1/"+path, strings.NewReader(text))
				handler.ServeHTTP(answer, request)
				assert.Equal(b, answer.Code, http.StatusOK)
			}
		})
	}
}
