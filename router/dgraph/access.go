package dgraph

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/router/store"
)

// access remembers for a minute whether Dgraph's ACLs let a client read each predicate.
type access = otter.Cache[string, bool]

func newAccess() *access {
	return otter.Must(&otter.Options[string, bool]{
		MaximumSize:      10_000,
		ExpiryCalculator: otter.ExpiryWriting[string, bool](time.Minute),
	})
}

// dropForbidden fails the features whose queries read a predicate that ACLs hide, and returns the other queries.
// Dgraph would drop the predicate without an error, so they would miss, or skip a filter and read too much.
func (c client) dropForbidden(ctx context.Context, queries []*sharedQuery, batch *store.Batch) ([]*sharedQuery, error) {
	if c.access == nil {
		return queries, nil
	}
	var allowed []*sharedQuery
	for _, query := range queries {
		hidden, err := c.hiddenAmong(ctx, query.Predicates())
		if err != nil {
			return nil, err
		}
		if hidden == nil {
			allowed = append(allowed, query)
			continue
		}
		for feature := range query.paths {
			for id := range batch.IDs {
				batch.Fail(id, feature, &dgraph.UnreadableError{Predicates: hidden})
			}
		}
	}
	return allowed, nil
}

func (c client) hiddenAmong(ctx context.Context, predicates []string) ([]string, error) {
	var hidden, unknown []string
	for _, predicate := range predicates {
		readable, known := c.access.GetIfPresent(predicate)
		if !known {
			unknown = append(unknown, predicate)
		} else if !readable {
			hidden = append(hidden, predicate)
		}
	}
	err := c.CheckReadable(ctx, unknown)
	if refusal, ok := errors.AsType[*dgraph.UnreadableError](err); ok {
		hidden = append(hidden, refusal.Predicates...)
	} else if err != nil {
		return nil, err
	}
	for _, predicate := range unknown {
		c.access.Set(predicate, !slices.Contains(hidden, predicate))
	}
	return hidden, nil
}
