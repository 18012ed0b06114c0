package loader

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cenkalti/backoff/v5"

	"github.com/featreg/featreg/internal/graph/dgraph"
)

const (
	recordPredicate = "featreg.window"
	fencePredicate  = "featreg.fence"
	recordSchema    = recordPredicate + ": string @index(hash) @upsert .\n" + fencePredicate + ": [string] .\n"
	// fencePosts is well above [MaxParallel], so that batches which are under way together write different ones.
	fencePosts = 256
	// blankRecord is that of a graph which no window owns.
	blankRecord = "{}"
)

// record is what a graph knows of its window. It is one value of one node.
type record struct {
	// Load names the load that is writing, or that was stopped while it did.
	Load string `json:"load,omitempty"`
	// Days is set once a load has ended.
	Days digests `json:"days,omitempty"`

	// stored is the text that was read from the graph. It is empty if the graph has no record.
	stored string
}

func (r record) isOwned() bool { return r.Load != "" || len(r.Days) > 0 }

func (r record) String() string {
	text, _ := json.Marshal(r) // strings and numbers cannot fail
	return string(text)
}

var errOtherLoad = errors.New("another load has begun to write to this graph, so this one stops")

func (l *Load) readRecord(ctx context.Context) (record, error) {
	const query = "{ nodes(func: has(" + recordPredicate + "), first: 1) { " + recordPredicate + " } }"
	found, err := l.queryNodes(ctx, schemaAttempts, query, recordPredicate)
	if err != nil || len(found) == 0 {
		return record{}, err
	}
	r := record{stored: found[0].Record}
	if err := json.Unmarshal([]byte(r.stored), &r); err != nil {
		return record{}, fmt.Errorf("read %s in the graph: %w", recordPredicate, err)
	}
	return r, nil
}

// claim makes this load the graph's only writer, and returns the record that says so.
func (l *Load) claim(ctx context.Context, before record) (string, error) {
	if before.stored == "" {
		// Two loads that both create the record write the same text, so @upsert aborts one of them.
		create := fmt.Sprintf("upsert { query { nodes(func: has(%s)) { record as uid } }\n"+
			"mutation @if(eq(len(record), 0)) { set {\n%s} } }", recordPredicate, setRecord("_:record", blankRecord))
		if err := l.commit(ctx, create); err != nil {
			return "", err
		}
		before.stored = blankRecord
	}
	claim := record{Load: l.id}.String()
	return claim, l.swapRecord(ctx, before.stored, claim)
}

// swapRecord replaces the record, unless another load has.
func (l *Load) swapRecord(ctx context.Context, from, to string) error {
	var rdf strings.Builder
	rdf.WriteString(setRecord("uid(record)", to))
	for post := range fencePosts {
		rdf.WriteString(setFencePost(post))
	}
	err := l.commitIfRecordIs(ctx, from, mutation{set: rdf.String()})
	if !errors.Is(err, errOtherLoad) {
		return err
	}
	// An attempt whose answer was lost may have made the swap.
	now, err := l.readRecord(ctx)
	if err != nil {
		return err
	}
	if now.stored != to {
		return errOtherLoad
	}
	return nil
}

// forgetWindow notes that the graph is about to get edges from outside its window.
func (l *Load) forgetWindow(ctx context.Context) error {
	before, err := l.readRecord(ctx)
	if err != nil || !before.isOwned() {
		return err
	}
	return l.swapRecord(ctx, before.stored, blankRecord)
}

func setRecord(subject, text string) string {
	return subject + " <" + recordPredicate + "> " + stringLiteral(text) + " .\n"
}

// setFencePost makes a batch and a change of the record abort one another. Dgraph aborts a transaction only for
// what it writes, so a batch that merely read the record could commit after another load had read the graph.
// A batch writes one post, and a change of the record writes them all.
func setFencePost(number int) string {
	return "uid(record) <" + fencePredicate + "> " + stringLiteral(strconv.Itoa(number%fencePosts)) + " .\n"
}

// commitIfRecordIs runs a mutation, or fails with [errOtherLoad].
func (l *Load) commitIfRecordIs(ctx context.Context, text string, change mutation) error {
	upsert := fmt.Sprintf("upsert { query { nodes(func: eq(%s, %s)) { record as uid } }\n"+
		"mutation @if(eq(len(record), 1)) { %s } }", recordPredicate, dgraph.Quote(text), change.blocks())
	return l.retry(ctx, batchAttempts, func(ctx context.Context) error {
		committed, err := l.options.Dgraph.Commit(ctx, dgraph.Txn{}, upsert)
		if err != nil {
			return err
		}
		found, err := nodesOf(committed.Queries.Get("nodes"), recordPredicate)
		if err != nil {
			return err
		}
		if len(found) != 1 {
			return backoff.Permanent(errOtherLoad)
		}
		return nil
	})
}

func (l *Load) commit(ctx context.Context, rdf string) error {
	return l.retry(ctx, batchAttempts, func(ctx context.Context) error {
		_, err := l.options.Dgraph.Commit(ctx, dgraph.Txn{}, rdf)
		return err
	})
}
