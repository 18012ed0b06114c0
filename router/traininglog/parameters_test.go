package traininglog_test

import (
	"path/filepath"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/traininglog"
)

func TestTheLogHasTheValuesThatParametersWereGiven(t *testing.T) {
	t.Parallel()
	alpha := graph.NewDgraph(t)
	alpha.SetContacts("A")
	r := &rig{t: t, dir: filepath.Join(t.TempDir(), "served"), router: rt.New(t)}
	r.Log = assert.Must(traininglog.Open(traininglog.Options{Dir: r.dir, SampleRate: 1}))(t)
	r.app = caller.New(r.router.Router, caller.Options{Served: r.Record})
	r.router.Deploy("dgraph_social.properties", "featreg.dgraph="+alpha.URL+"\nfeatreg.dgraph.timeout=60000")
	r.router.Put(rt.Source(1, models.SourceDgraph, `{"clientId": "social"}`),
		rt.Feature(1, 1, graph.RiskConfig(graph.TunableRiskQuery, graph.TunableRiskParameters)))
	r.putSet("s", member(1, models.KeyTypeNID, "double_list"))

	r.serve("s", "a", items("A"))
	context := models.Context{"minInteractions": "3", "unused": "x"}
	r.serve("s", "b", caller.Request{NIDs: []string{"A"}, Context: context})
	assert.Equal(t, r.query(`SELECT r1_double_list, context FROM served ORDER BY request_id`),
		[]string{`[0.9, 0.2];NULL`, `[0.9];{"minInteractions":"3"}`})
}
