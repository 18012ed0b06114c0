package loader

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/cenkalti/backoff/v5"
	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/graph/dgraph"
)

// uidsByNode has one uid for a node, or several if the graph has come to hold its id more than once.
type uidsByNode map[node][]string

const (
	// maxDirectoryBytes holds about two million short ids.
	maxDirectoryBytes = 256 << 20
	bytesPerNode      = 120
	nodesPerLookup    = 1000
)

// directory knows the uids of nodes. Edges are written between uids, so their batches never abort one another.
type directory struct {
	load  *Load
	known uidsByNode
	bytes int
}

// resolve gives each batch the uids of its nodes, and creates the nodes that the graph lacks.
func (d *directory) resolve(ctx context.Context, batches []*batch) error {
	if d.known == nil || d.bytes > maxDirectoryBytes {
		d.known = uidsByNode{}
		d.bytes = 0
	}
	unknown := map[bool][]node{} // by whether they are products
	for _, b := range batches {
		for n := range b.uids {
			if _, ok := d.known[n]; !ok {
				n.id = strings.Clone(n.id)
				d.known[n] = nil
				d.bytes += len(n.id) + bytesPerNode
				unknown[n.product] = append(unknown[n.product], n)
			}
		}
	}
	if err := d.lookUp(ctx, unknown); err != nil {
		return err
	}
	for _, b := range batches {
		for n := range b.uids {
			b.uids[n] = d.known[n]
		}
	}
	return nil
}

func (d *directory) lookUp(ctx context.Context, unknown map[bool][]node) error {
	var mu sync.Mutex
	lookups, ctx := errgroup.WithContext(ctx)
	for _, ofOneType := range unknown {
		for nodes := range slices.Chunk(ofOneType, nodesPerLookup) {
			attempt := func(ctx context.Context) error {
				found, err := findOrCreate(ctx, d.load.options.Dgraph, nodes)
				mu.Lock()
				defer mu.Unlock()
				maps.Copy(d.known, found)
				return err
			}
			lookups.Go(func() error { return d.load.retry(ctx, batchAttempts, attempt) })
		}
	}
	return lookups.Wait()
}

// findOrCreate takes nodes of one type. It looks and creates in one transaction, so @upsert aborts it if another
// load, or an attempt of ours whose answer was lost, creates one of them meanwhile.
func findOrCreate(ctx context.Context, alpha *dgraph.Client, nodes []node) (uidsByNode, error) {
	product := nodes[0].product
	predicate, nodeType := "user_id", "User"
	if product {
		predicate, nodeType = "product_id", "Product"
	}
	uids := make(uidsByNode, len(nodes))
	quoted := make([]string, len(nodes))
	for i, n := range nodes {
		uids[n] = nil
		quoted[i] = dgraph.Quote(n.id)
	}
	query := fmt.Sprintf("{ nodes(func: eq(%[1]s, [%[2]s])) { uid %[1]s } }", predicate, strings.Join(quoted, ", "))
	blocks, txn, err := alpha.Begin(ctx, query)
	if err != nil {
		return nil, err
	}
	found, err := nodesOf(blocks["nodes"], predicate)
	if err != nil {
		return nil, err
	}
	for _, stored := range found {
		n := node{id: stored.UserID.Text() + stored.ProductID.Text(), product: product}
		if _, asked := uids[n]; !asked {
			return nil, backoff.Permanent(fmt.Errorf("with Dgraph's schema for %s, %q and an id in the files "+
				"are the same; alter it to a string with a hash or an exact index", predicate, n.id))
		}
		uids[n] = append(uids[n], stored.UID)
	}

	var rdf strings.Builder
	for i, n := range nodes {
		if uids[n] == nil {
			fmt.Fprintf(&rdf, "_:%d <%s> %s .\n", i, predicate, stringLiteral(n.id))
			fmt.Fprintf(&rdf, "_:%d <dgraph.type> %q .\n", i, nodeType)
		}
	}
	if rdf.Len() == 0 {
		return uids, nil
	}
	created, err := alpha.Commit(ctx, txn, "{ set {\n"+rdf.String()+"} }")
	if err != nil {
		return nil, err
	}
	for _, blank := range created.UIDs {
		if i, err := strconv.Atoi(blank.Key); err == nil && 0 <= i && i < len(nodes) {
			uids[nodes[i]] = []string{blank.Value.Text()}
		}
	}
	if at := slices.IndexFunc(nodes, func(n node) bool { return uids[n] == nil }); at >= 0 {
		return nil, backoff.Permanent(fmt.Errorf("dgraph: it gave no uid for the new node %q", nodes[at].id))
	}
	return uids, nil
}

// stringLiteral names the type, since Dgraph gives a meaning to some strings that have none.
func stringLiteral(text string) string { return dgraph.Quote(text) + "^^<xs:string>" }
