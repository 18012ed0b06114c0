package router_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/redis/rueidis"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/service"
)

const (
	hashFields   = 200
	wantedFields = 20
)

// BenchmarkRead reads 20 features from hashes of 200 fields, with the cache off. Every way
// but HTTP visits each value.
func BenchmarkRead(b *testing.B) {
	server := testkit.Redis(b)
	r := rt.New(b)
	client := connect(b, server)
	allIDs := make([]string, 1000)
	for i := range allIDs {
		allIDs[i] = fmt.Sprint("u_", 10_000_000+i)
		hash := client.B().Hset().Key(allIDs[i]).FieldValue()
		for field := range hashFields {
			hash = hash.FieldValue(fmt.Sprint("feature_", field), fmt.Sprintf("0.%06d", i*field))
		}
		assert.NoError(b, client.Do(b.Context(), hash.Build()).Error())
	}
	r.Deploy("c.json", rt.Redisson(server))
	r.Put(rt.Source(1, models.SourceRedis, `{"clientId":"c"}`))
	fields := make([]string, wantedFields)
	featureIDs := make([]int64, wantedFields)
	for i := range fields {
		fields[i] = fmt.Sprint("feature_", i*hashFields/wantedFields)
		featureIDs[i] = int64(100_000 + i)
		r.Put(rt.Feature(featureIDs[i], 1, `{"field":"`+fields[i]+`"}`))
	}
	web := httptest.NewServer(service.New(r.Router, service.Options{}))
	defer web.Close()

	for _, count := range []int{1, 100, 1000} {
		batch := router.Batch{IDs: allIDs[:count], FeatureIDs: featureIDs}
		run := func(name string, read func(b *testing.B) int) {
			b.Run(fmt.Sprintf("ids=%d/%s", count, name), func(b *testing.B) { measure(b, count*wantedFields, read) })
		}
		run("whole-hashes", func(b *testing.B) int { return readWholeHashes(b, client, batch.IDs, fields) })
		run("bare-pipeline", func(b *testing.B) int { return readBare(b, client, batch.IDs, fields) })
		run("package", func(b *testing.B) int { return readPackage(b, r.Router, batch) })
		run("http", func(b *testing.B) int { return readHTTP(b, web, batch) })
	}
}

func measure(b *testing.B, want int, read func(b *testing.B) (values int)) {
	read(b) // connects
	var times []time.Duration
	b.ReportAllocs()
	for b.Loop() {
		start := time.Now()
		if got := read(b); got != want {
			b.Fatalf("read %d values, want %d", got, want)
		}
		times = append(times, time.Since(start))
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(times[len(times)*99/100].Microseconds()), "p99-µs")
}

func pipeline(
	b *testing.B, client rueidis.Client, ids []string, command func(id string) rueidis.Completed,
) []rueidis.RedisResult {
	commands := make([]rueidis.Completed, len(ids))
	for i, id := range ids {
		commands[i] = command(id)
	}
	return client.DoMulti(b.Context(), commands...)
}

// readWholeHashes is what the Java router does, in Go.
func readWholeHashes(b *testing.B, client rueidis.Client, ids, fields []string) (values int) {
	command := func(id string) rueidis.Completed { return client.B().Hgetall().Key(id).Build() }
	for _, reply := range pipeline(b, client, ids, command) {
		hash, _ := reply.AsStrMap()
		for _, field := range fields {
			values += min(1, len(hash[field]))
		}
	}
	return values
}

func readBare(b *testing.B, client rueidis.Client, ids, fields []string) (values int) {
	command := func(id string) rueidis.Completed { return client.B().Hmget().Key(id).Field(fields...).Build() }
	for _, reply := range pipeline(b, client, ids, command) {
		row, _ := reply.ToArray()
		for i := range row {
			text, _ := row[i].ToString()
			values += min(1, len(text))
		}
	}
	return values
}

func readPackage(b *testing.B, r *router.Router, batch router.Batch) (values int) {
	result, err := r.GetFeatureBatch(b.Context(), batch.IDs, batch.FeatureIDs)
	assert.NoError(b, err)
	for id := range result.IDs {
		for feature := range result.FeatureIDs {
			values += min(1, len(result.At(id, feature).Text))
		}
	}
	return values
}

// readHTTP counts the values without decoding them, which is the caller's own cost.
func readHTTP(b *testing.B, web *httptest.Server, batch router.Batch) int {
	body, _ := json.Marshal(batch)
	address := web.URL + service.FeaturesPath
	request, _ := http.NewRequestWithContext(b.Context(), http.MethodPost, address, bytes.NewReader(body))
	response, err := web.Client().Do(request)
	assert.NoError(b, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	assert.NoError(b, err)
	return bytes.Count(answer, []byte(`:"0.`))
}

// BenchmarkPublish applies one edit to routers of growing size.
func BenchmarkPublish(b *testing.B) {
	for _, size := range []int64{1000, 100_000} {
		b.Run(fmt.Sprint("features=", size), func(b *testing.B) {
			r := rt.New(b)
			features := make([]*models.Item, size)
			for i := range size {
				features[i] = rt.Feature(i, 1, `{"field":"f"}`)
			}
			r.Put(features...)
			for b.Loop() {
				r.Put(features[size/2])
			}
		})
	}
}
