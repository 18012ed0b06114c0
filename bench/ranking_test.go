package bench

import (
	"bytes"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/site"
)

const (
	// timePerShape is shared by all the ways of reading it.
	timePerShape   = 3 * time.Second
	minShapeRounds = 3
	manyCallers    = 64
)

// shapes also adds a feature set for each to the store's items. The first is the ranking request.
func (s *rankingStore) shapes() []requestShape {
	user := part{of: s.user, ids: 1, fields: 20}
	ranking := []part{user, {of: s.doubles, ids: 500, fields: 60}}
	shapes := []requestShape{
		{name: "Ranking: 500 ids by 60 doubles, and 20 of the user's", parts: ranking},
		{name: "1 id by 20 doubles", parts: []part{user}},
		{name: "100 ids by 5 of 60 doubles", parts: []part{{of: s.doubles, ids: 100, fields: 5}}},
		{name: "2,000 ids by 5 of 60 doubles", parts: []part{{of: s.doubles, ids: 2000, fields: 5}}},
		{name: "2,000 ids by 60 doubles", parts: []part{{of: s.doubles, ids: 2000, fields: 60}}},
		{name: "500 ids by 20 strings", parts: []part{{of: s.texts, ids: 500, fields: 20}}},
		{name: "500 ids by 5 lists of 20 longs", parts: []part{{of: s.lists, ids: 500, fields: 5}}},
		{name: "500 ids by a vector of 128", parts: []part{{of: s.vectors, ids: 500, fields: 1}}},
		{name: "Ranking, 64 callers", parts: ranking, callers: manyCallers},
		{name: "1 id by 20 doubles, 64 callers", parts: []part{user}, callers: manyCallers},
	}
	for i := range shapes {
		shape := &shapes[i]
		shape.set = fmt.Sprint("shape_", i)
		s.ops = append(s.ops, site.Set(int64(i+1), shape.set, "default", shape.registerIDs()...))
	}
	return shapes
}

// round returns a function that lasts until each of the shape's callers has its answer.
func (r requestShape) round(read way) func() {
	if r.callers <= 1 {
		return read(r)
	}
	calls := make([]func(), r.callers)
	for i := range calls {
		calls[i] = read(r)
	}
	return func() {
		var callers sync.WaitGroup
		for _, call := range calls {
			callers.Go(call)
		}
		callers.Wait()
	}
}

// medians times each way of reading the shape. They take turns, so that a slow moment of the machine slows all.
// A turn lasts a while, so that each way also pays for collecting its own garbage.
func (r requestShape) medians(ways ...way) []time.Duration {
	const turn = 50 * time.Millisecond
	rounds := make([]func(), len(ways))
	for i, read := range ways {
		rounds[i] = r.round(read)
	}
	times := make([][]time.Duration, len(ways))
	for start, turns := time.Now(), 0; turns < minShapeRounds || time.Since(start) < timePerShape; turns++ {
		for i, round := range rounds {
			for turnStart := time.Now(); time.Since(turnStart) < turn; {
				times[i] = append(times[i], timed(round))
			}
		}
	}
	medians := make([]time.Duration, len(ways))
	for i := range times {
		slices.Sort(times[i])
		medians[i] = times[i][len(times[i])/2]
	}
	return medians
}

// BenchmarkRanking reads requests of many shapes through `featreg router`, beside the faster of two bare pipelines.
// With 64 callers, a time is how long it takes until all have their answers.
func BenchmarkRanking(b *testing.B) {
	// The router pads its heap. Without the same here, the bare pipelines would collect garbage far more often.
	defer runtime.KeepAlive(make([]byte, 64<<20))
	s := newRankingStore(b)
	shapes := s.shapes()
	f := startFeatreg(b, databases()[1], s.ops)
	uncached := s.startRouter(f, "--cache-ttl", "0").URL
	hitting := s.startRouter(f, "--cache-ttl", "1h").URL
	missing := s.startRouter(f, "--cache-ttl", "1ns").URL

	row := table("Request", "Faster bare pipeline", "Feature set", "`/v1/registrations`",
		"Feature set, all cached", "Feature set, none cached yet")
	for _, shape := range shapes {
		times := shape.medians(s.pipeline(s.hgetall), s.pipeline(s.hmget),
			s.bySet(uncached), s.byRegistrations(uncached), s.bySet(hitting), s.bySet(missing))
		bare, command := times[0], "HGETALL"
		if times[1] < bare {
			bare, command = times[1], "HMGET"
		}
		cells := []string{shape.name, fmt.Sprintf("%s, `%s`", millis(bare), command)}
		for _, took := range times[2:] {
			cells = append(cells, millis(took)+", "+ratio(took, bare))
		}
		row(cells...)
	}

	logging := s.startRouter(f, "--cache-ttl", "0", "--log-dir", b.TempDir(), "--metrics-listen", "127.0.0.1:0")
	times := shapes[0].medians(s.bySet(uncached), s.bySet(logging.URL))
	row = table("The ranking request", "Median")
	row("Without the training log", millis(times[0]))
	row("Logging every request", millis(times[1]))
	metrics := getter(b, endpointAt(b, logging.Await(`http://[\d.:]+/metrics`)[0]))()
	counts := regexp.MustCompile(`(?m)^featreg_training_log.*`).FindAll(metrics, -1)
	fmt.Printf("\n%s\n", bytes.Join(counts, []byte("\n")))
}
