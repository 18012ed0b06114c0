package loader

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/tally"
	"github.com/featreg/featreg/models"
)

// storedNode is a node in an answer, with whatever was asked of it. A site's own schema may give an id
// or a value another type than ours, so those stay JSON.
type storedNode struct {
	UID       string       `json:"uid"`
	UserID    models.JSON  `json:"user_id"`
	ProductID models.JSON  `json:"product_id"`
	Risk      models.JSON  `json:"risk_score"`
	Name      models.JSON  `json:"name"`
	Category  models.JSON  `json:"category"`
	Record    string       `json:"featreg.window"`
	Count     models.JSON  `json:"interacts_with|interaction_count"`
	Interacts []storedNode `json:"interacts_with"`
	Purchased []storedNode `json:"purchased"`
}

// nodesOf reads the block of an answer that starts from a predicate.
func nodesOf(block models.JSON, predicate string) ([]storedNode, error) {
	if block == "" { // Dgraph answers with an empty list if it finds nothing
		return nil, &dgraph.UnreadableError{Predicates: []string{predicate}}
	}
	var nodes []storedNode
	if err := json.Unmarshal([]byte(block), &nodes); err != nil {
		return nil, backoff.Permanent(fmt.Errorf("read Dgraph's answer on %s: %w", predicate, err))
	}
	return nodes, nil
}

// queryNodes runs a query whose one block is named "nodes", and starts from the predicate.
func (l *Load) queryNodes(ctx context.Context, maxAttempts int, query, predicate string) ([]storedNode, error) {
	var nodes []storedNode
	err := l.retry(ctx, maxAttempts, func(ctx context.Context) error {
		blocks, err := l.options.Dgraph.Query(ctx, query, nil)
		if err != nil {
			return err
		}
		nodes, err = nodesOf(blocks["nodes"], predicate)
		return err
	})
	return nodes, err
}

// An answer has at most usersPerPage times edgesPerUser edges, which keeps it within the client's limit even
// with the longest ids. A user who has more is read on in pages of their own.
const (
	usersPerPage = 250
	edgesPerUser = 200
	edgesPerPage = 10_000
)

// readGraph adds the graph's edges to the tally.
func (l *Load) readGraph(ctx context.Context, totals *tally.Tally) error {
	facts := &factWriter{Adder: totals.NewAdder()}
	for _, purchases := range []bool{false, true} {
		r := edgeReader{load: l, facts: facts, purchases: purchases}
		if err := r.readAll(ctx); err != nil {
			return err
		}
	}
	return facts.Flush()
}

// edgeReader reads the edges of one predicate.
type edgeReader struct {
	load      *Load
	facts     *factWriter
	purchases bool
}

func (r edgeReader) readAll(ctx context.Context) error {
	const noUID = "0x0"
	predicate := edge{purchase: r.purchases}.predicate()
	for after := noUID; ; {
		start := fmt.Sprintf("has(%s), first: %d, after: %s", predicate, usersPerPage, after)
		users, err := r.readPage(ctx, start, edgesPerUser, noUID)
		if err != nil {
			return err
		}
		for _, user := range users {
			if err := r.readUser(ctx, user); err != nil {
				return err
			}
		}
		if len(users) < usersPerPage {
			return nil
		}
		after = users[len(users)-1].UID
	}
}

func (r edgeReader) readPage(ctx context.Context, start string, edges int, after string) ([]storedNode, error) {
	predicate := edge{purchase: r.purchases}.predicate()
	query := fmt.Sprintf("{ nodes(func: %s) { uid user_id %s (first: %d, after: %s) @facets(interaction_count) "+
		"{ uid user_id product_id } } }", start, predicate, edges, after)
	return r.load.queryNodes(ctx, batchAttempts, query, predicate)
}

// readUser adds the edges that came with a user, and reads the rest.
func (r edgeReader) readUser(ctx context.Context, user storedNode) error {
	for asked := edgesPerUser; ; asked = edgesPerPage {
		targets := user.Interacts
		if r.purchases {
			targets = user.Purchased
		}
		for _, target := range targets {
			if err := r.add(user, target); err != nil {
				return err
			}
		}
		if len(targets) < asked {
			return nil
		}
		page, err := r.readPage(ctx, "uid("+user.UID+")", edgesPerPage, targets[len(targets)-1].UID)
		if err != nil || len(page) == 0 {
			return err
		}
		user = page[0]
	}
}

// add leaves out an edge whose ends have no ids that a file could hold. It is the site's own, and stays.
func (r edgeReader) add(user, target storedNode) error {
	e := edge{user: node{id: user.UserID.Text()}, target: node{id: target.UserID.Text()}, purchase: r.purchases}
	if target.ProductID != "" {
		e.target = node{id: target.ProductID.Text(), product: true}
	}
	isOurs := dataset.CheckID(e.user.id) == nil && dataset.CheckID(e.target.id) == nil
	if !isOurs {
		return nil
	}
	count, ok := target.Count.Int()
	if !ok || count < 0 || count > models.MaxCount {
		count = models.MaxCount + 1 // which differs from every count, so the edge is written again
	}
	r.load.edgesCompared.Add(1)
	_, err := r.facts.addEdge(e, count, inGraph)
	return err
}

// dropUnchanged returns those of some values that the graph does not hold yet.
func (l *Load) dropUnchanged(ctx context.Context, values []value, uids uidsByNode) ([]value, error) {
	if len(values) == 0 {
		return nil, nil
	}
	var list []string
	for _, v := range values {
		list = append(list, uids[v.node]...)
	}
	slices.Sort(list)
	query := "{ nodes(func: uid(" + strings.Join(slices.Compact(list), ", ") + ")) { uid risk_score name category } }"
	nodes, err := l.queryNodes(ctx, batchAttempts, query, colRisk.String())
	if err != nil {
		return nil, err
	}
	held := make(map[string]cells, len(nodes))
	for _, n := range nodes {
		risk, _ := riskText(n.Risk.Text()) // what is no number differs from every score
		held[n.UID] = cells{colRisk: risk, colName: n.Name.Text(), colCategory: n.Category.Text()}
	}
	return slices.DeleteFunc(values, func(v value) bool {
		differs := func(uid string) bool { return held[uid][v.column] != v.text }
		return !slices.ContainsFunc(uids[v.node], differs)
	}), nil
}
