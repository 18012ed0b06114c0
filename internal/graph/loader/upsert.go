package loader

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/models"
)

// upsert builds one batch's request. It only sets values, so sending it twice changes nothing.
type upsert struct {
	query     strings.Builder
	variables map[node]string
	creations []dgraph.Mutation
}

func upsertOf(rows []row) dgraph.Upsert {
	u, facts := upsert{variables: map[node]string{}}, make([]models.Object, len(rows))
	for i, r := range rows {
		predicate, target := "interacts_with", models.Object{{Key: "uid", Value: u.uid(r.target)}}
		if r.purchase {
			predicate = "purchased"
		} else {
			target = target.With(predicate+"|interaction_count", models.Integer(r.count))
		}
		if r.target.product && r.name != "" {
			target = target.With("name", models.Quote(r.name))
		}
		if r.target.product && r.category != "" {
			target = target.With("category", models.Quote(r.category))
		}
		facts[i] = models.Object{{Key: "uid", Value: u.uid(r.user)}, {Key: predicate, Value: target.JSON()}}.With("risk_score", r.risk)
	}
	return dgraph.Upsert{Query: "{\n" + u.query.String() + "}", Mutations: append(u.creations, dgraph.Mutation{Set: facts})}
}

// uid finds a node or creates it. An id is written only to a new node: writing it again would
// make all the batches that share a popular product abort one another.
func (u *upsert) uid(n node) models.JSON {
	variable, known := u.variables[n]
	if !known {
		variable = "n" + strconv.Itoa(len(u.variables))
	}
	uid := models.Quote("uid(" + variable + ")")
	if known {
		return uid
	}
	key, nodeType := "user_id", "User"
	if n.product {
		key, nodeType = "product_id", "Product"
	}
	u.variables[n] = variable
	fmt.Fprintf(&u.query, "%s as var(func: eq(%s, %s))\n", variable, key, dgraph.Quote(n.id))
	u.creations = append(u.creations, dgraph.Mutation{Cond: "@if(eq(len(" + variable + "), 0))", Set: []models.Object{{
		{Key: "uid", Value: uid}, {Key: key, Value: models.Quote(n.id)}, {Key: "dgraph.type", Value: models.Quote(nodeType)},
	}}})
	return uid
}

// distributionsOf sums up a batch's values. The buckets are fixed, so that loads can be compared.
func distributionsOf(rows []row) map[string]models.Histogram {
	counts := models.NewHistogram(1, 2, 3, 5, 10, 20, 50, 100, 1000)
	risks := models.NewHistogram(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 10, 25, 50, 75)
	for _, r := range rows {
		counts.Observe(float64(r.count))
		if risk, err := strconv.ParseFloat(string(r.risk), 64); err == nil {
			risks.Observe(risk)
		}
	}
	distributions := map[string]models.Histogram{colCount.String(): counts}
	if risks.Total() > 0 {
		distributions[colRisk.String()] = risks
	}
	return distributions
}
