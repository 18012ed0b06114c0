package router_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// BenchmarkCounting reads 60 registrations from Redis, in turn as an app does and as a trial, which counts
// and samples nothing. It reports how much longer the median of the first takes.
func BenchmarkCounting(b *testing.B) {
	server := testkit.Redis(b)
	server.Do("EVAL", `for n = 1, 500 do for f = 1, 60 do if (n + f) % 5 > 0 then
		redis.call('HSET', 'i_' .. n, 'f' .. f, n / f) end end end`, "0")
	r := rt.New(b)
	r.Deploy("c.json", rt.Redisson(server))
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"c"}`))
	var ids []int64
	for id := int64(1); id <= 60; id++ {
		ids = append(ids, id)
		r.Put(rt.Feature(id, 1, fmt.Sprintf(`{"field":"f%d"}`, id)),
			rt.Registration(id, id, models.KeyTypeNID, "i_", "", "double", `{}`))
	}
	r.StartSampling()
	app := caller.New(r.Router, caller.Options{})
	for _, keys := range []int{1, 100, 500} {
		var request caller.Request
		for n := range keys {
			request.NIDs = append(request.NIDs, fmt.Sprint(n+1))
		}
		b.Run(fmt.Sprint("keys=", keys), func(b *testing.B) {
			timed := func(view router.View) time.Duration {
				start := time.Now()
				table := assert.Must(app.Read(b.Context(), view, ids, request))(b)
				took := time.Since(start)
				assert.Len(b, table.Errors, 0)
				return took
			}
			counting, trial := r.View(), r.View().Trial(nil)
			var with, without []time.Duration
			for b.Loop() {
				with = append(with, timed(counting))
				without = append(without, timed(trial), timed(trial)) // so that each follows both as often
				with = append(with, timed(counting))
			}
			slices.Sort(with)
			slices.Sort(without)
			middle := len(with) / 2
			b.ReportMetric(float64(with[middle].Microseconds()), "µs/read")
			b.ReportMetric(100*(float64(with[middle])/float64(without[middle])-1), "%counting")
		})
	}
}
