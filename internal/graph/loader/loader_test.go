package loader_test

import (
	"context"
	"math"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/models"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func clientOf(t testing.TB, alpha *graph.Dgraph) *dgraph.Client {
	client, err := dgraph.New(dgraph.Config{URL: alpha.URL})
	check(t, err)
	t.Cleanup(client.Close)
	return client
}

func load(t testing.TB, alpha *graph.Dgraph, batchSize int, paths ...string) (p loader.Progress, reports []models.BatchReport, err error) {
	var mu sync.Mutex
	l, err := loader.New(paths, loader.Options{
		Dgraph: clientOf(t, alpha), BatchSize: batchSize, Parallel: 3,
		Report: func(_ context.Context, report models.BatchReport) error {
			mu.Lock()
			defer mu.Unlock()
			reports = append(reports, report)
			return nil
		},
	})
	if err != nil {
		return p, nil, err
	}
	err = l.Run(t.Context())
	return l.Progress(), reports, err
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
	alpha := graph.NewDgraph(t)
	path := interactions.File(t,
		fullRow{Ignored: []string{"a", "b"}, User: 1, Action: "click", Target: "2", Count: 3, Risk: new(float32(0.9))},
		fullRow{User: 1, Action: "like", Target: "2", Count: 4},
		fullRow{User: 2, Action: "PURCHASE", Target: `5"\钉`, Count: 1, Name: "Nails"},
		fullRow{User: math.MaxUint64, Action: "view", Target: "2", TargetType: "product", Count: 1})
	want := []string{
		"Product:2", `Product:5"\钉 Nails`, "User:1 0.9", "User:1 interacts_with User:2 7", "User:18446744073709551615",
		"User:18446744073709551615 interacts_with Product:2 1", "User:2", `User:2 purchased Product:5"\钉`,
	}
	for range 2 {
		p, _, err := load(t, alpha, 1, path)
		if check(t, err); !slices.Equal(alpha.Facts(), want) || p != (loader.Progress{Records: 4, Total: 4, Batches: 3}) {
			t.Fatalf("%+v gave %q", p, alpha.Facts())
		}
	}
}

func TestAPurchaseBetweenTwoActionsLosesNoCount(t *testing.T) {
	path := interactions.File(t,
		fullRow{User: 1, Action: "click", Target: "p", TargetType: "product", Count: 3},
		fullRow{User: 1, Action: "purchase", Target: "p", TargetType: "product", Count: 1},
		fullRow{User: 1, Action: "view", Target: "p", TargetType: "product", Count: 4})
	want := []string{"Product:p", "User:1", "User:1 interacts_with Product:p 7", "User:1 purchased Product:p"}
	for _, batchSize := range []int{1, 1000} {
		alpha := graph.NewDgraph(t)
		p, _, err := load(t, alpha, batchSize, path)
		if check(t, err); !slices.Equal(alpha.Facts(), want) || p.Records != 3 {
			t.Errorf("in batches of %d, %+v gave %q", batchSize, p, alpha.Facts())
		}
	}
}

func TestRowsOfOneEdgeThatAreApartAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	alpha, click := graph.NewDgraph(t), fullRow{User: 1, Action: "click", Target: "p", Count: 3}
	_, _, err := load(t, alpha, 1, interactions.File(t, click, fullRow{User: 2, Target: "p", Count: 1}), interactions.File(t, click))
	if err == nil || !strings.Contains(err.Error(), `the user "1" and the target "p"`) || len(alpha.Facts()) > 0 {
		t.Errorf("got %v, and %q", err, alpha.Facts())
	}
}

func TestRowsThatAreAddedUpKeepTheirValues(t *testing.T) {
	alpha := graph.NewDgraph(t)
	_, _, err := load(t, alpha, 10, interactions.File(t,
		fullRow{User: 1, Target: "p", TargetType: "product", Count: 1},
		fullRow{User: 1, Target: "p", TargetType: "product", Count: 1, Risk: new(float32(0.9)), Name: "Nails"},
		fullRow{User: 1, Target: "p", TargetType: "product", Count: 1}))
	want := []string{"Product:p Nails", "User:1 0.9", "User:1 interacts_with Product:p 3"}
	if check(t, err); !slices.Equal(alpha.Facts(), want) {
		t.Errorf("got %q", alpha.Facts())
	}
}

func TestAbortsAndOverloadAreRetriedAndEachBatchIsReportedOnce(t *testing.T) {
	alpha := graph.NewDgraph(t)
	hangUp := func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "10") }
	alpha.Fail(graph.Abort(), graph.Throttle, graph.Refuse("429 Too Many Requests. Please throttle your requests"), hangUp, graph.Abort())
	rows := interactions.Many(2500, 1, 4)
	p, reports, err := load(t, alpha, 1000, interactions.File(t, rows[:1500]...), interactions.File(t, rows[1500:]...))
	check(t, err)
	ids, records, ones := map[models.JSON]bool{}, int64(0), int64(0)
	for _, report := range reports {
		ids[report.BatchID], records, ones = true, records+report.Records, ones+report.Distributions["interaction_count"].Counts[0]
	}
	if p.Retries != 5 || len(reports) != 3 || len(ids) != 3 || records != 2500 || ones != 625 || len(alpha.Facts()) != 5000 {
		t.Errorf("%+v gave %d facts and %+v", p, len(alpha.Facts()), reports)
	}
}

func TestAnErrorInA200EndsTheLoad(t *testing.T) {
	alpha := graph.NewDgraph(t)
	alpha.Fail(graph.Refuse("unauthorized to mutate following predicates: risk_score"))
	p, reports, err := load(t, alpha, 10, interactions.File(t, interactions.Many(5, 1, 1)...))
	if err == nil || !strings.Contains(err.Error(), "batch 1: dgraph: unauthorized") || p.Records+p.Retries > 0 || reports != nil {
		t.Errorf("got %+v, %v", p, err)
	}
}

func TestTheSitesOwnSchemaIsKeptOrRefused(t *testing.T) {
	alpha, path := graph.NewDgraph(t), interactions.File(t, interactions.Many(1, 1, 1)...)
	check(t, clientOf(t, alpha).Alter(t.Context(), "user_id: string @index(exact) ."))
	if _, _, err := load(t, alpha, 10, path); err == nil || !strings.Contains(err.Error(), "@upsert") || alpha.Facts() != nil {
		t.Errorf("got %v", err)
	}
	check(t, clientOf(t, alpha).Alter(t.Context(), "user_id: string @index(exact) @upsert ."))
	_, _, err := load(t, alpha, 10, path)
	if check(t, err); alpha.Schema()["user_id"] != "string @index(exact) @upsert" || alpha.Schema()["purchased"] != "[uid] @reverse" {
		t.Errorf("the schema is %v", alpha.Schema())
	}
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
	for want, path := range map[string]string{
		"it lacks the columns target_id, interaction_count; it has timestamp, userId": interactions.File(t, logRow{}),
		"the column interaction_count is DECIMAL":                                     interactions.File(t, decimalRow{}),
		"not a Parquet file":             "loader.go",
		"it is a folder":                 t.TempDir(),
		"row 2: target_id is empty":      interactions.File(t, good, interactions.Row{User: "a"}),
		"row 1: interaction_count is -1": interactions.File(t, interactions.Row{User: "a", Target: "b", Count: -1}),
		"row 1: user_id must be":         interactions.File(t, interactions.Row{User: "a\n", Target: "b"}),
		`row 1: user_id is "uid(n0)"`:    interactions.File(t, interactions.Row{User: "uid(n0)", Target: "b"}),
		"row 1: risk_score is NaN":       interactions.File(t, fullRow{Target: "b", Risk: new(float32(math.NaN()))}),
		`row 1: target_type is "shop"`:   interactions.File(t, fullRow{Target: "b", TargetType: "shop"}),
	} {
		alpha := graph.NewDgraph(t)
		if _, _, err := load(t, alpha, 10, interactions.File(t, good), path); err == nil || !strings.Contains(err.Error(), path+": "+want) || alpha.Facts() != nil {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
