package replayer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/internal/sample"
)

// BenchmarkSampling gives the time that sampling takes, as a share of the read from Redis that it samples.
func BenchmarkSampling(b *testing.B) {
	const features = 20
	store := newRedis(b)
	r := routertest.New(b)
	r.Deploy("c.json", routertest.Redisson(store.RedisServer))
	r.Put(routertest.Source(1, models.SourceRedis, `{"clientId": "c"}`))
	featureIDs := make([]int64, features)
	for i := range featureIDs {
		featureIDs[i] = int64(i + 1)
		r.Put(routertest.Feature(featureIDs[i], 1, fmt.Sprintf(`{"field": "f%d"}`, i)))
		store.fill("u_", fmt.Sprint("f", i), 0, 1000)
	}
	for _, population := range []int{200, 100_000} {
		ids := make([]string, population)
		for i := range ids {
			ids[i] = fmt.Sprint("u_", i)
		}
		for _, size := range []int{1, 100} {
			b.Run(fmt.Sprintf("users=%d/ids=%d", population, size), func(b *testing.B) {
				sampler := sample.New(sample.MaxBytes)
				var reading, sampling time.Duration
				for start := 0; b.Loop(); start = (start + size) % population {
					call := sample.Call{Of: models.SampleOfFeature, IDs: featureIDs, Keys: ids[start : start+size]}
					began := time.Now()
					r.Read(call.Keys, featureIDs...)
					read := time.Now()
					sampler.Add(&call, nil)
					sampling += time.Since(read)
					reading += read.Sub(began)
				}
				b.ReportMetric(float64(sampling.Nanoseconds())/float64(b.N), "sampling-ns/op")
				b.ReportMetric(100*sampling.Seconds()/reading.Seconds(), "%-of-read")
			})
		}
	}
}

// BenchmarkReplay moves a source, with a registration for each feature, from the request to the verdict.
func BenchmarkReplay(b *testing.B) {
	for _, features := range []int{20, 10_000} {
		w := newWorld(b)
		var ops []models.Op
		var registerIDs []int64
		for id := int64(1); id <= int64(features); id++ {
			field := fmt.Sprint("f", id)
			ops = append(ops, newFeature(id, source, field), newRegistration(id, id, "u_"))
			registerIDs = append(registerIDs, id)
			w.redis.fill("u_", field, 0, models.MaxReplayKeys)
		}
		w.Published(ops...)
		r := w.router("router-1")
		r.Deploy("alias.json", routertest.Redisson(w.redis.RedisServer))
		r.serveKeys(models.MaxReplayKeys, registration)
		for start := 0; start < features; start += 500 {
			r.serveKeys(models.MaxReplayKeys, registerIDs[start:min(start+500, features)]...)
		}
		cases := []struct {
			client  string
			verdict models.ReplayVerdict
		}{{client: "alias", verdict: models.ReplaySame}, {client: "empty", verdict: models.ReplayDiffers}}
		r.Deploy("empty.json", routertest.Redisson(newRedis(b).RedisServer))
		for _, c := range cases {
			b.Run(fmt.Sprintf("features=%d/%s", features, c.verdict), func(b *testing.B) {
				for b.Loop() {
					assert.Equal(b, w.verdict(w.Proposed(setClient(c.client))).Counts[c.verdict], features+1)
				}
			})
		}
	}
}
