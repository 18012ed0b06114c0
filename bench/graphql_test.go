package bench

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/internal/testkit/risk"
	"github.com/featreg/featreg/models"
)

var riskProducts = flag.Int("products", 200, "the products that the risk question is asked about")

// BenchmarkGraphQLRisk needs FEATREG_BENCH_DGRAPH to name a dgraph binary. It runs the daily job on the world of
// BenchmarkGraphLoad, and after each load asks about one product at a time. No answer is left out as a warm-up.
func BenchmarkGraphQLRisk(b *testing.B) {
	program := os.Getenv("FEATREG_BENCH_DGRAPH")
	if program == "" {
		b.Skip("FEATREG_BENCH_DGRAPH names no dgraph binary")
	}
	url, _ := startDgraph(b, program)
	world := interactions.SmallWorld()
	world.EventsPerDay = *graphEvents
	world.Users = *graphEvents / 2
	world.Products = *riskProducts

	questions := []risk.Question{{N: 1}, {N: 2}, {N: 5}, {N: 2, Top: 100}}
	times := make([][]time.Duration, len(questions))
	sizes := make([][]int, len(questions))
	example := risk.Start(b, url)
	example.EachDay(world, func(day int, window interactions.Window) {
		// A quarter of the products each day, from the best sellers to the last.
		const stride = 4
		for product := day % stride; product < world.Products; product += stride {
			for i := range questions {
				// The first question about a product finds Dgraph's cache cold, so they take turns.
				q := (i + product/stride) % len(questions)
				question := questions[q]
				question.Products = []string{interactions.Product(product)}
				var answer models.JSON
				times[q] = append(times[q], timed(func() { answer = example.Ask(question) }))
				sizes[q] = append(sizes[q], example.Check(question, answer, window))
			}
		}
	})

	row := table("The risk question", "Answers, all right", "Scores, median", "Most", "p50", "p99", "Slowest")
	report := func(name string, times []time.Duration, sizes []int) {
		slices.Sort(times)
		slices.Sort(sizes)
		count := len(times)
		row(name, strconv.Itoa(count), strconv.Itoa(sizes[count/2]), strconv.Itoa(sizes[count-1]),
			millis(times[count/2]), millis(times[count*99/100]), millis(times[count-1]))
	}
	for q, question := range questions {
		name := fmt.Sprint("N = ", question.N)
		if question.Top > 0 {
			name += fmt.Sprint(", top ", question.Top)
		}
		report(name, times[q], sizes[q])
	}
	report("All", slices.Concat(times...), slices.Concat(sizes...))
}

// BenchmarkGraphQLRanking reads two of the sets of BenchmarkRanking, over GraphQL and over REST in turns.
func BenchmarkGraphQLRanking(b *testing.B) {
	const query = `query Rank($name: String!, $keys: Keys!) {
		featureSet(name: $name, keys: $keys) { revision columns { registerId name values } }
	}`
	s := newRankingStore(b)
	shapes := s.shapes()
	routerURL := s.startRouter(startFeatreg(b, databases()[1], s.ops), "--cache-ttl", "0").URL
	overGraphQL := func(shape requestShape) func() {
		variables := map[string]any{"name": shape.set, "keys": shape.keys()}
		return s.post(routerURL+"/graphql", map[string]any{"query": query, "variables": variables})
	}
	row := table("Request", "`/v1/featuresets`", "`/graphql`", "Against REST")
	for _, shape := range shapes[:2] {
		times := shape.medians(s.bySet(routerURL), overGraphQL)
		row(shape.name, millis(times[0]), millis(times[1]), ratio(times[1], times[0]))
	}
}
