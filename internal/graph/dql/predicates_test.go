package dql_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/graph/dql"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
)

func TestPredicatesAreToldFromOtherNames(t *testing.T) {
	const everything = `{
	  x as var(func: eq(<user_id>, $id)) @filter(type(User) AND NOT has(banned) AND gt(count(~likes), 2)) @cascade {
	    uid n as count(friends) label: name@zh:en <~订单> (first: 3, orderasc: price) @facets(since) { count(uid) }
	    twice as math(n * 2) dgraph.type
	  }
	  top(func: uid(x), orderdesc: val(twice)) @recurse(depth: 2, loop: false) { score: val(n) expand(_all_) }
	}`
	for text, want := range map[string]string{
		graph.RiskQuery: "product_id risk_score ~interacts_with ~purchased",
		everything:      "banned dgraph.type friends name price user_id ~likes ~订单",
	} {
		query := assert.Must(dql.Parse(text))(t)
		assert.Equal(t, strings.Join(query.Predicates(), " "), want)
	}
}
