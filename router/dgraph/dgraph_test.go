package dgraph_test

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/dgraph"
	"github.com/featreg/featreg/router/internal/routertest"
)

const productQuery = `{ product(func: eq(product_id, $id)) { name sold: count(~purchased) } }`

func feature(id int64, query, path string) *models.Item {
	return routertest.Feature(id, 1, fmt.Sprintf(`{"query": %s, "field": %q}`, models.Quote(query), path))
}

// rigOn has source 1. Its timeout allows for a loaded machine.
func rigOn(t *testing.T, alpha *graph.Dgraph, settings string) *routertest.Rig {
	r := routertest.New(t)
	r.Deploy("dgraph_social.properties", "featreg.dgraph="+alpha.URL+"\nfeatreg.dgraph.timeout=60000\n"+settings)
	r.Put(routertest.Source(1, models.SourceDgraph, `{"clientId": "social"}`))
	return r
}

func newRig(t *testing.T) (*routertest.Rig, *graph.Dgraph) {
	alpha := graph.NewDgraph(t)
	r := rigOn(t, alpha, "")
	r.Put(feature(1, graph.RiskQuery, "risky.risk_score"),
		feature(2, productQuery, "product.sold"),
		feature(3, productQuery, "product"))
	return r, alpha
}

func TestEachQueryIsOneReadOnlyRequestWithItsIDsInVariables(t *testing.T) {
	r, alpha := newRig(t)
	const odd = `5" nails) {#`
	alpha.Answer("risky", "A", `[{"risk_score": 0.90}, {}, {"risk_score": 0.25}]`)
	alpha.Answer("product", odd, `[{"name": "钉子", "sold": 9007199254740993}]`)

	result := r.Read([]string{"A", odd, "B"}, 1, 2, 3)
	routertest.SameJSON(t, result.Errors, `[]`)
	routertest.SameJSON(t, result.Map(), `{"A": {"1": "0.90|0.25"}, "B": {},
		"5\" nails) {#": {"2": "9007199254740993", "3": "{\"name\":\"钉子\",\"sold\":9007199254740993}"}}`)
	sent := alpha.Queries()
	assert.Len(t, sent, 2)
	assert.Equal(t, strings.Count(sent[0].Query+sent[1].Query, "_product("), 3)
	for _, request := range sent {
		assert.NotContains(t, request.Query, "nails")
		assert.HasPrefix(t, request.Params, "ro=true&timeout=")
	}

	var report models.RouterReport
	r.Describe(&report)
	assert.Len(t, report.Sources, 1)
	counts := report.Sources[0]
	assert.Equal(t, counts.SourceID, 1)
	assert.Equal(t, counts.Reads, 9)
	assert.Equal(t, counts.Misses, 6)
	assert.Equal(t, counts.Times.Count(), 1)
	r.Describe(&report)
	if report.Sources != nil {
		t.Errorf("reported again: %+v", report.Sources)
	}
}

func TestARefusalIsAnErrorAndNotAMiss(t *testing.T) {
	r, alpha := newRig(t)
	for want, fault := range map[string]http.HandlerFunc{
		"is not indexed":    graph.Refuse("Predicate product_id is not indexed"),
		"status 429":        graph.Throttle,
		"unexpected answer": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"status": "healthy"}`) },
	} {
		alpha.Fail(fault)
		assert.ErrorContains(t, r.Read([]string{"A"}, 1).Failure(1), want)
	}
}

func TestAFaultyFeatureIsNotSentAndCostsOnlyItself(t *testing.T) {
	r, alpha := newRig(t)
	alpha.Answer("product", "A", `[{"sold": 3}]`)
	r.Put(feature(4, `mutation { set { } }`, "a"), feature(5, productQuery, "user.name"))
	result := r.Read([]string{"A"}, 2, 4, 5)
	sold, _ := result.Get("A", 2)
	assert.Equal(t, sold, "3")
	assert.ErrorContains(t, result.Failure(4), "only reads")
	assert.ErrorContains(t, result.Failure(5), `the path starts with "user"`)
	assert.NotContains(t, alpha.Queries()[0].Query, "set")
}

func TestABatchPastTheLimitIsNotSent(t *testing.T) {
	r, alpha := newRig(t)
	ids := make([]string, dgraph.MaxCopies/2+1)
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	if err := r.Read(ids, 1, 2).Failure(1); err == nil || len(alpha.Queries()) > 0 {
		t.Errorf("got %v after %d requests", err, len(alpha.Queries()))
	}
}

func TestTheDefaultDeadlineEndsAReadThatDgraphDoesNotAnswer(t *testing.T) {
	r, alpha := newRig(t)
	r.Deploy("dgraph_social.properties", "featreg.dgraph="+alpha.URL)
	alpha.Fail(func(_ http.ResponseWriter, request *http.Request) {
		timeout := request.URL.Query().Get("timeout")
		if !strings.HasSuffix(timeout, "ms") || len(timeout) > len("50ms") {
			t.Errorf("Dgraph was given %s", timeout)
		}
		<-request.Context().Done()
	})
	assert.ErrorIs(t, r.Read([]string{"A"}, 1).Failure(1), context.DeadlineExceeded)
}
