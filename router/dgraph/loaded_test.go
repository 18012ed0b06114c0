package dgraph_test

import (
	"strconv"
	"strings"
	"testing"

	alphaclient "github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/loader"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/internal/routertest"
)

type eventRow struct {
	interactions.Row
	Action string `parquet:"action"`
}

// loadedRig has a day of a world in its graph, and a buyer of the product "[007]".
func loadedRig(t *testing.T, alpha *graph.Dgraph, world interactions.World, settings string) *routertest.Rig {
	rows := []eventRow{{Row: interactions.Row{User: "x", Target: "[007]"}, Action: interactions.Purchase}}
	for e := range world.Events(0) {
		rows = append(rows, eventRow{Row: interactions.Row{User: e.User, Target: e.Target, Count: 1}, Action: e.Action})
	}
	options := loader.Options{
		Dgraph:    assert.Must(alphaclient.New(alphaclient.Config{URL: alpha.URL}))(t),
		BatchSize: 1000,
		Parallel:  2,
		Actions:   loader.Actions{Interactions: []string{interactions.Click, interactions.Message}},
	}
	load := assert.Must(loader.New([]string{interactions.File(t, rows...), world.RiskFile(t)}, options))(t)
	assert.NoError(t, load.Run(t.Context()))

	r := rigOn(t, alpha, settings)
	r.Put(feature(1, graph.RiskQuery, "risky.risk_score"),
		feature(2, `{ product(func: eq(product_id, $id)) { product_id } }`, "product.product_id"))
	return r
}

func TestTheDocumentedQueryEqualsABruteForceAnswer(t *testing.T) {
	world := interactions.SmallWorld()
	r := loadedRig(t, graph.RealOrDouble(t), world, "")
	ids := []string{"[007]"}
	for product := range world.Products {
		ids = append(ids, interactions.Product(product))
	}
	result := r.Read(ids, 1, 2)
	assert.NoError(t, result.Failure(1))
	id, _ := result.Get("[007]", 2)
	assert.Equal(t, id, "[007]")

	found := 0
	for _, product := range ids {
		var scores []string
		for _, score := range world.Window(0, 0).RiskScores(product, 2) {
			scores = append(scores, strconv.FormatFloat(score, 'g', -1, 64))
		}
		got, _ := result.Get(product, 1)
		assert.Equal(t, got, strings.Join(scores, "|"))
		found += len(scores)
	}
	assert.True(t, found > 10, "the world has only %d risky contacts", found)
}

func TestAPredicateThatACLsHideFailsItsFeaturesAndNoOthers(t *testing.T) {
	alpha := graph.NewDgraph(t)
	r := loadedRig(t, alpha, interactions.SmallWorld(), "featreg.dgraph.token=jwt")
	alpha.Hide("~purchased")
	result := r.Read([]string{"[007]"}, 1, 2)
	assert.ErrorContains(t, result.Failure(1), "do not let this token read ~purchased")
	assert.NoError(t, result.Failure(2))

	sent := len(alpha.Queries())
	r.Read([]string{"[007]"}, 1, 2)
	assert.Len(t, alpha.Queries(), sent+1)
}

func TestAQueryThatDgraphRefusesFailsOnlyItsFeaturesAndCostsNoSecondRequest(t *testing.T) {
	alpha := graph.RealOrDouble(t)
	alpha.SetContacts("A")
	alpha.Alter("name: string .")
	r := rigOn(t, alpha, "")
	r.Put(feature(1, graph.RiskQuery, "risky.risk_score"),
		feature(2, `{ user(func: eq(name, $id)) { uid } }`, "user.uid"))
	result := r.Read([]string{"A"}, 1, 2)
	routertest.SameJSON(t, result.Map(), `{"A": {"1": "0.9|0.2"}}`)
	assert.NoError(t, result.Failure(1))
	assert.ErrorContains(t, result.Failure(2), "name is not indexed")
	assert.Len(t, alpha.Queries(), 2)
}

func TestArgumentsTravelAsVariablesAndOnlyEqualOnesShareARequest(t *testing.T) {
	const odd = `$id0") { uid } #`
	alpha := graph.RealOrDouble(t)
	alpha.SetContacts("A", odd)
	r := rigOn(t, alpha, "")
	const findsOther = `{ a(func: eq(product_id, $id)) { uid } b(func: eq(product_id, $id0)) { product_id } }`
	r.Put(routertest.Feature(1, 1, graph.RiskConfig(graph.TunableRiskQuery, "minInteractions: int = 1 in 1..9")),
		routertest.Feature(2, 1, graph.RiskConfig(graph.TunableRiskQuery, "minInteractions: int = 3 in 1..9")),
		routertest.Feature(3, 1, graph.RiskConfig(graph.TunableRiskQuery, "minInteractions: int = 3 in 3..5")),
		routertest.Feature(4, 1,
			`{"query": "`+findsOther+`", "queryParameters": "id0: string = A", "field": "b.product_id"}`))
	batch := router.Batch{IDs: []string{"A"}, FeatureIDs: []int64{1, 2, 3, 4}, Context: models.Context{"id0": odd}}
	results := assert.Must(r.GetFeatureBatchGroup(t.Context(), []router.Batch{batch}))(t)
	assert.Equal(t, results[0].Map()["A"], map[int64]string{1: "0.9|0.2|0.1", 2: "0.9", 3: "0.9", 4: odd})
	assert.Len(t, alpha.Queries(), 3)
	for _, request := range alpha.Queries() {
		assert.NotContains(t, request.Query, "#")
	}
}
