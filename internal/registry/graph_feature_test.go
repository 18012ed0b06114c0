package registry_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAGraphFeatureIsCheckedBeforeReview(t *testing.T) {
	s := site.New(t)
	ops := func(path string) []models.Op {
		return []models.Op{
			site.Put(models.Datasource, 1, `{"source_type": 6, "source_config": {"clientId": "social"}}`),
			site.Put(models.Feature, 1, fmt.Sprintf(`{"source_id": 1, "feature_config": {"query": %s, "field": %q}}`,
				models.Quote(graph.RiskQuery), path)),
		}
	}
	_, err := s.Propose(t.Context(), s.Owner, models.Proposal{Title: "Risk", Ops: ops("risk_score")})
	if err == nil || !strings.Contains(err.Error(), "the query's blocks are risky") {
		t.Errorf("got %v", err)
	}
	s.Published(ops("risky.risk_score")...)
}
