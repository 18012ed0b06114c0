package loader

import (
	"fmt"
	"slices"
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
	u := upsert{variables: map[node]string{}}
	edges := make([]models.Object, len(rows))
	for i, r := range rows {
		edges[i] = u.edgeOf(r)
	}
	return dgraph.Upsert{
		Query:     "{\n" + u.query.String() + "}",
		Mutations: append(u.creations, dgraph.Mutation{Set: edges}),
	}
}

// edgeOf returns a row as Dgraph takes it: the user, with the target inside.
func (u *upsert) edgeOf(r row) models.Object {
	target := models.Object{{Key: "uid", Value: u.uid(r.target)}}
	predicate := "purchased"
	if !r.purchase {
		predicate = "interacts_with"
		target = target.With(predicate+"|interaction_count", models.Integer(r.count))
	}
	if r.target.product && r.name != "" {
		target = target.With("name", models.Quote(r.name))
	}
	if r.target.product && r.category != "" {
		target = target.With("category", models.Quote(r.category))
	}
	user := models.Object{{Key: "uid", Value: u.uid(r.user)}, {Key: predicate, Value: target.JSON()}}
	return user.With("risk_score", r.risk)
}

// uid returns how a mutation refers to a node.
func (u *upsert) uid(n node) models.JSON {
	variable, known := u.variables[n]
	if !known {
		variable = "n" + strconv.Itoa(len(u.variables))
		u.variables[n] = variable
		u.findOrCreate(n, variable)
	}
	return uidOf(variable)
}

func uidOf(variable string) models.JSON { return models.Quote("uid(" + variable + ")") }

// findOrCreate writes an id only to a new node: writing it again would make all the batches that
// share a popular product abort one another.
func (u *upsert) findOrCreate(n node, variable string) {
	idPredicate, nodeType := "user_id", "User"
	if n.product {
		idPredicate, nodeType = "product_id", "Product"
	}
	fmt.Fprintf(&u.query, "%s as var(func: eq(%s, %s))\n", variable, idPredicate, dgraph.Quote(n.id))
	newNode := models.Object{
		{Key: "uid", Value: uidOf(variable)},
		{Key: idPredicate, Value: models.Quote(n.id)},
		{Key: "dgraph.type", Value: models.Quote(nodeType)},
	}
	ifNotFound := "@if(eq(len(" + variable + "), 0))"
	u.creations = append(u.creations, dgraph.Mutation{Cond: ifNotFound, Set: []models.Object{newNode}})
}

// distributionsOf sums up a batch's values. The buckets are fixed, so that loads can be compared.
func distributionsOf(rows []row) map[string]models.Histogram {
	counts := models.NewHistogram(1, 2, 3, 5, 10, 20, 50, 100, 1000)
	risks := models.NewHistogram(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 10, 25, 50, 75)
	for _, r := range rows {
		observe(counts, float64(r.count))
		if risk, err := strconv.ParseFloat(string(r.risk), 64); err == nil {
			observe(risks, risk)
		}
	}
	distributions := map[string]models.Histogram{colCount.String(): counts}
	if risks.Total() > 0 {
		distributions[colRisk.String()] = risks
	}
	return distributions
}

// observe counts a value in its bucket.
func observe(histogram models.Histogram, value float64) {
	bucket, _ := slices.BinarySearch(histogram.Bounds, value)
	histogram.Counts[bucket]++
}
