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

	r := routertest.New(t)
	r.Deploy("dgraph_social.properties", "featreg.dgraph="+alpha.URL+"\nfeatreg.dgraph.timeout=60000\n"+settings)
	r.Put(routertest.Source(1, models.SourceDgraph, `{"clientId": "social"}`),
		feature(1, graph.RiskQuery, "risky.risk_score"),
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
