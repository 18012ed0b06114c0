package graph

import (
	"fmt"

	"github.com/featreg/featreg/models"
)

// RiskQuery is the multi-hop example of docs/graph.md: the risk scores of the users who
// interacted at least twice with a buyer of a product.
const RiskQuery = `query risk($id: string) {
  var(func: eq(product_id, $id)) {
    ~purchased {
      contacts as ~interacts_with @facets(ge(interaction_count, 2))
    }
  }
  risky(func: uid(contacts), orderdesc: risk_score, first: 100) {
    risk_score
  }
}`

// TunableRiskQuery is [RiskQuery] with the least count as a parameter, which TunableRiskParameters declares.
const (
	TunableRiskQuery = `{
  var(func: eq(product_id, $id)) {
    ~purchased {
      contacts as ~interacts_with @facets(ge(interaction_count, $minInteractions))
    }
  }
  risky(func: uid(contacts), orderdesc: risk_score, first: 100) {
    risk_score
  }
}`
	TunableRiskParameters = "minInteractions: int = 2 in 1..100"
)

// RiskConfig returns the feature_config of a feature that takes the scores from a query.
func RiskConfig(query, parameters string) string {
	const config = `{"query": %s, "queryParameters": %s, "field": "risky.risk_score"}`
	return fmt.Sprintf(config, models.Quote(query), models.Quote(parameters))
}

// SetContacts adds one buyer of some products, and users who interacted with that buyer 1, 2 and 10 times.
// Their risk scores are 0.1, 0.2 and 0.9.
func (d *Dgraph) SetContacts(products ...string) {
	d.t.Helper()
	d.Alter("product_id: string @index(hash) .\npurchased: [uid] @reverse .\n" +
		"interacts_with: [uid] @reverse .\nrisk_score: float .")
	var quads []string
	for i, product := range products {
		quads = append(quads,
			fmt.Sprintf(`_:p%d <product_id> %q .`, i, product),
			fmt.Sprintf(`_:buyer <purchased> _:p%d .`, i))
	}
	for count, score := range map[int]string{1: "0.1", 2: "0.2", 10: "0.9"} {
		quads = append(quads,
			fmt.Sprintf(`_:u%d <risk_score> "%s"^^<xs:float> .`, count, score),
			fmt.Sprintf(`_:u%d <interacts_with> _:buyer (interaction_count=%d) .`, count, count))
	}
	d.Set(quads...)
}
