package dgraph

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/internal/graph/dgraph"
)

// access remembers for a minute whether Dgraph's ACLs let a client read each predicate.
type access = otter.Cache[string, bool]

func newAccess() *access {
	return otter.Must(&otter.Options[string, bool]{
		MaximumSize:      10_000,
		ExpiryCalculator: otter.ExpiryWriting[string, bool](time.Minute),
	})
}

// checkAccess fails if ACLs hide any of a query's predicates. Dgraph would drop the predicate without an error,
// so the query would miss, or skip a filter and read too much.
func (c client) checkAccess(ctx context.Context, predicates []string) error {
	if c.access == nil {
		return nil
	}
	hidden, err := c.hiddenAmong(ctx, predicates)
	if err != nil {
		return err
	}
	if hidden != nil {
		return &dgraph.UnreadableError{Predicates: hidden}
	}
	return nil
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
