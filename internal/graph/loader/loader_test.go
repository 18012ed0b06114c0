package loader_test

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/models"
)

func clientOf(t testing.TB, alpha *graph.Dgraph) *dgraph.Client {
	client, err := dgraph.New(dgraph.Config{URL: alpha.URL})
	assert.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

// outcome is what came of a load.
type outcome struct {
	loader.Progress
	work    loader.Work
	reports []models.BatchReport
}

func load(t testing.TB, alpha *graph.Dgraph, batchSize int, paths ...string) (outcome, error) {
	return loadWith(t, alpha, loader.Options{BatchSize: batchSize}, paths...)
}

// loadWith fills in the options that a test leaves out.
func loadWith(t testing.TB, alpha *graph.Dgraph, options loader.Options, paths ...string) (outcome, error) {
	var mu sync.Mutex
	var reports []models.BatchReport
	options.Report = func(_ context.Context, report models.BatchReport) error {
		mu.Lock()
		defer mu.Unlock()
		reports = append(reports, report)
		return nil
	}
	options.Dgraph = cmp.Or(options.Dgraph, clientOf(t, alpha))
	options.BatchSize = cmp.Or(options.BatchSize, 1000)
	options.Parallel = cmp.Or(options.Parallel, 3)
	if options.Actions.Interactions == nil {
		options.Actions.Interactions = []string{"click", "like", "view", "message"}
	}
	l, err := loader.New(paths, options)
	if err != nil {
		return outcome{}, err
	}
	err = l.Run(t.Context())
	return outcome{Progress: l.Progress(), work: l.Work(), reports: reports}, err
}

type fullRow struct {
	Ignored    []string `parquet:"tags,list"`
	User       uint64   `parquet:"userId"`
	Action     string   `parquet:"action"`
	Target     string   `parquet:"targetId"`
	TargetType string   `parquet:"target_type,optional"`
	Count      int32    `parquet:"interaction_count"`
	Risk       *float32 `parquet:"risk_score,optional"`
	Name       string   `parquet:"name,optional"`
}

func TestLoadingTwiceGivesTheSameGraph(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	path := interactions.File(t,
		fullRow{Ignored: []string{"a", "b"}, User: 1, Action: "click", Target: "2", Count: 3, Risk: new(float32(0.9))},
		fullRow{User: 1, Action: "like", Target: "2", Count: 4},
		fullRow{User: 2, Action: "PURCHASE", Target: `5"\钉`, Count: 1, Name: "Nails"},
		fullRow{User: math.MaxUint64, Action: "view", Target: "2", TargetType: "product", Count: 1})
	want := []string{
		"Product:2",
		`Product:5"\钉 Nails`,
		"User:1 0.9",
		"User:1 interacts_with User:2 7",
		"User:18446744073709551615",
		"User:18446744073709551615 interacts_with Product:2 1",
		"User:2",
		`User:2 purchased Product:5"\钉`,
	}
	for range 2 {
		loaded := assert.Must(load(t, alpha, 1, path))(t)
		assert.Equal(t, alpha.Facts(), want)
		assert.Equal(t, loaded.Progress, loader.Progress{Records: 4, Total: 4, Batches: 3})
	}
}

func TestAPurchaseBetweenTwoActionsLosesNoCount(t *testing.T) {
	path := interactions.File(t,
		fullRow{User: 1, Action: "click", Target: "p", TargetType: "product", Count: 3},
		fullRow{User: 1, Action: "purchase", Target: "p", TargetType: "product", Count: 1},
		fullRow{User: 1, Action: "view", Target: "p", TargetType: "product", Count: 4})
	want := []string{"Product:p", "User:1", "User:1 interacts_with Product:p 7", "User:1 purchased Product:p"}
	for _, batchSize := range []int{1, 1000} {
		alpha := graph.RealOrDouble(t)
		loaded := assert.Must(load(t, alpha, batchSize, path))(t)
		assert.Equal(t, alpha.Facts(), want)
		assert.Equal(t, loaded.Records, 3)
	}
}

func TestRowsOfOneEdgeThatAreApartAreAddedUp(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	click := fullRow{User: 1, Action: "click", Target: "p", Count: 3}
	other := fullRow{User: 2, Target: "p", Count: 1}
	_, err := load(t, alpha, 1, interactions.File(t, click, other), interactions.File(t, click))
	assert.NoError(t, err)
	assert.Equal(t, alpha.Edges(), []string{"User:1 interacts_with User:p 6", "User:2 interacts_with User:p 1"})
}

func TestRowsThatAreAddedUpKeepTheirValues(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	_, err := load(t, alpha, 10, interactions.File(t,
		fullRow{User: 1, Target: "p", TargetType: "product", Count: 1},
		fullRow{User: 1, Target: "p", TargetType: "product", Count: 1, Risk: new(float32(0.9)), Name: "Nails"},
		fullRow{User: 1, Target: "p", TargetType: "product", Count: 1}))
	want := []string{"Product:p Nails", "User:1 0.9", "User:1 interacts_with Product:p 3"}
	assert.NoError(t, err)
	assert.Equal(t, alpha.Facts(), want)
}

func TestAbortsAndOverloadAreRetriedAndEachBatchIsReportedOnce(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	hangUp := func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") }
	overloaded := graph.Refuse("429 Too Many Requests. Please throttle your requests")
	alpha.Fail(graph.Abort(), graph.Throttle, overloaded, hangUp, graph.Abort())
	rows := interactions.Many(2500, 1, 4)
	loaded, err := load(t, alpha, 1000, interactions.File(t, rows[:1500]...), interactions.File(t, rows[1500:]...))
	assert.NoError(t, err)
	assert.Equal(t, loaded.Retries, 5)
	assert.Equal(t, len(alpha.Facts()), 5000)

	batchIDs := map[models.JSON]bool{}
	var records, countsOfOne int64
	for _, report := range loaded.reports {
		batchIDs[report.BatchID] = true
		records += report.Records
		countsOfOne += report.Distributions["interaction_count"].Counts[0]
	}
	assert.Len(t, loaded.reports, 3)
	assert.Equal(t, len(batchIDs), 3)
	assert.Equal(t, records, 2500)
	assert.Equal(t, countsOfOne, 625)
}

func TestAnErrorInA200EndsTheLoad(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	alpha.Fail(graph.Refuse("unauthorized to mutate following predicates: risk_score"))
	loaded, err := load(t, alpha, 10, interactions.File(t, interactions.Many(5, 1, 1)...))
	assert.ErrorContains(t, err, "batch 1: dgraph: unauthorized")
	assert.Equal(t, loaded.Records, 0)
	assert.Equal(t, loaded.Retries, 0)
	assert.Len(t, loaded.reports, 0)
}

func TestTheSitesOwnSchemaIsKeptOrRefused(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	path := interactions.File(t, interactions.Many(1, 1, 1)...)
	assert.NoError(t, clientOf(t, alpha).Alter(t.Context(), "user_id: string @index(exact) ."))
	_, err := load(t, alpha, 10, path)
	assert.ErrorContains(t, err, "@upsert")
	assert.Len(t, alpha.Facts(), 0)

	assert.NoError(t, clientOf(t, alpha).Alter(t.Context(), "user_id: string @index(exact) @upsert ."))
	_, err = load(t, alpha, 10, path)
	assert.NoError(t, err)
	assert.Equal(t, alpha.Schema()["user_id"], "string @index(exact) @upsert")
	assert.Equal(t, alpha.Schema()["purchased"], "[uid] @reverse")
}

func TestAWrongFileIsNamedWithItsFault(t *testing.T) {
	type logRow struct {
		Timestamp int64  `parquet:"timestamp"`
		User      string `parquet:"userId"`
	}
	type decimalRow struct {
		User   string `parquet:"user_id"`
		Target string `parquet:"target_id"`
		Count  int64  `parquet:"interaction_count,decimal(2:10)"`
	}
	good := interactions.Row{User: "a", Target: "b", Count: 1}
	alpha := graph.RealOrDouble(t)
	for want, path := range map[string]string{
		"it lacks the columns target_id, interaction_count; it has timestamp, userId": interactions.File(t, logRow{}),

		"row 1: interaction_count is 1.5": interactions.File(t, decimalRow{User: "a", Target: "b", Count: 150}),

		"not a Parquet file":             "loader.go",
		"it is a folder":                 t.TempDir(),
		"row 2: target_id is empty":      interactions.File(t, good, interactions.Row{User: "a"}),
		"row 1: interaction_count is -1": interactions.File(t, interactions.Row{User: "a", Target: "b", Count: -1}),
		"row 1: user_id must be":         interactions.File(t, interactions.Row{User: "a\n", Target: "b"}),
		"row 1: risk_score is NaN":       interactions.File(t, fullRow{Target: "b", Risk: new(float32(math.NaN()))}),
		`row 1: target_type is "shop"`:   interactions.File(t, fullRow{Target: "b", TargetType: "shop"}),
	} {
		_, err := load(t, alpha, 10, interactions.File(t, good), path)
		assert.ErrorContains(t, err, path+": "+want)
		assert.Len(t, alpha.Facts(), 0)
	}
}
