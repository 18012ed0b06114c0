package replayer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/caller"
)

func TestAReplayReadsEachKeyWithItsCallersParameters(t *testing.T) {
	t.Parallel()
	declare := func(parameters string) models.Op {
		config := graph.RiskConfig(graph.TunableRiskQuery, parameters)
		return site.Put(models.Feature, 1, `{"source_id": 1, "feature_config": `+config+`}`)
	}
	products := make([]string, 60)
	for i := range products {
		products[i] = fmt.Sprint("p", i)
	}
	for _, traffic := range []string{"keys", "ids"} {
		t.Run(traffic, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Published(site.Put(models.Datasource, 1, `{"source_type": 6, "source_config": {"clientId": "social"}}`),
				declare(graph.TunableRiskParameters),
				site.Put(models.Registration, 1, `{"feature_id": 1, "key_type": 9, "map_func": "double_list"}`))
			alpha := graph.NewDgraph(t)
			alpha.SetContacts(products...)
			r := w.router("router-1")
			r.Deploy("dgraph_social.properties", "featreg.dgraph="+alpha.URL+"\nfeatreg.dgraph.timeout=60000")
			for i, product := range products {
				context := models.Context{"minInteractions": []string{"1", "3"}[i%2], "trace": product}
				if traffic == "keys" {
					request := caller.Request{NIDs: []string{product}, Context: context}
					assert.Must(r.app.Get(t.Context(), []int64{1}, request))(t)
					continue
				}
				batch := router.Batch{IDs: []string{product}, FeatureIDs: []int64{1}, Context: context}
				assert.Must(r.GetFeatureBatchGroup(t.Context(), []router.Batch{batch}))(t)
			}
			served := len(alpha.Queries())

			// No caller relies on the default.
			is(t, w.verdict(w.Proposed(declare("minInteractions: int = 50 in 1..100"))), models.ReplaySame)
			replayed := alpha.Queries()[served:]
			assert.Len(t, replayed, 2*2*2) // sides, values, and blocks for the 30 keys of each
			for _, query := range replayed {
				assert.True(t, strings.Count(query.Query, "_risky(") <= 20, "a read is too large for a graph's timeout")
			}

			narrowed := w.Proposed(declare("minInteractions: int = 2 in 2..100"))
			is(t, w.verdict(narrowed), models.ReplayDiffers, "50% of 60")
		})
	}
}

func TestAReplayGivesNoFeatureTheContextOfAnothersCaller(t *testing.T) {
	t.Parallel()
	feature := func(id int64, query, parameters string) models.Op {
		config := graph.RiskConfig(query, parameters)
		return site.Put(models.Feature, id, `{"source_id": 1, "feature_config": `+config+`}`)
	}
	products := make([]string, models.MinReplayKeys)
	for i := range products {
		products[i] = fmt.Sprint("p", i)
	}
	w := newWorld(t)
	w.Published(site.Put(models.Datasource, 1, `{"source_type": 6, "source_config": {"clientId": "social"}}`),
		feature(1, graph.RiskQuery, ""), feature(2, graph.TunableRiskQuery, graph.TunableRiskParameters))
	alpha := graph.NewDgraph(t)
	alpha.SetContacts(products...)
	r := w.router("router-1")
	r.Deploy("dgraph_social.properties", "featreg.dgraph="+alpha.URL+"\nfeatreg.dgraph.timeout=60000")
	assert.Must(r.GetFeatureBatchGroup(t.Context(), []router.Batch{
		{IDs: products, FeatureIDs: []int64{1}, Context: models.Context{"minInteractions": "1"}},
		{IDs: products, FeatureIDs: []int64{2}},
	}))(t)

	// The callers of feature 2 rely on its default.
	change := w.Proposed(feature(1, strings.Replace(graph.RiskQuery, "first: 100", "first: 99", 1), ""),
		feature(2, graph.TunableRiskQuery, "minInteractions: int = 50 in 1..100"))
	is(t, w.verdict(change), models.ReplayDiffers)
}
