package graph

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
