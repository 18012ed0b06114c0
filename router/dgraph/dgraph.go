// Package dgraph reads DGRAPH sources: a feature is a DQL query that gets the id as a variable,
// and a path into its answer. Each query of a batch is a request of its own, with a copy for each id.
package dgraph

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/backend"
	"github.com/featreg/featreg/router/store"
)

// MaxCopies limits a batch's ids times its different queries.
const MaxCopies = 2000

const (
	keyURL     = "featreg.dgraph"
	keyToken   = "featreg.dgraph.token"
	keyTimeout = "featreg.dgraph.timeout"

	defaultTimeout = 50 * time.Millisecond
	// parallelQueries limits the requests that one batch has under way.
	parallelQueries = 32
)

// Type returns the store.
func Type() store.Type { return store.Type{Number: models.SourceDgraph, Open: open} }

type client struct {
	*dgraph.Client
	timeout time.Duration
	server  string
	parsed  *parsedQueries
	// access is nil without a token, and so without ACLs.
	access *access
}

func open(folder store.Folder, file string) (store.Client, error) {
	settings, err := backend.LoadSettings(folder, file)
	if err != nil {
		return nil, err
	}
	timeout, err := settings.Millis(keyTimeout, defaultTimeout)
	if err != nil {
		return nil, err
	}
	alpha, err := dgraph.New(dgraph.Config{URL: settings.Get(keyURL), AccessToken: settings.Get(keyToken)})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", keyURL, err)
	}
	opened := client{
		Client: alpha, timeout: timeout, server: backend.ServerName(alpha.URL()), parsed: newParsedQueries(),
	}
	if settings.Get(keyToken) != "" {
		opened.access = newAccess()
	}
	return opened, nil
}

// Locate implements [store.Locator].
func (c client) Locate(context.Context, store.Source) models.Location {
	return models.Location{Servers: []string{c.server}}
}

// Read sends each query apart. Dgraph answers a request whole or not at all, so a query that it refuses or is slow
// over would otherwise cost the others their values.
func (c client) Read(ctx context.Context, batch *store.Batch) error {
	queries := c.groupByQuery(batch)
	if len(queries)*len(batch.IDs) > MaxCopies {
		return fmt.Errorf("dgraph: %d queries for each of %d ids are more than the %d that a batch can have",
			len(queries), len(batch.IDs), MaxCopies)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var reading errgroup.Group
	reading.SetLimit(parallelQueries)
	for _, query := range queries {
		reading.Go(func() error {
			if err := c.readQuery(ctx, query, batch); err != nil {
				for feature := range query.paths {
					failFeature(batch, feature, err)
				}
			}
			return nil
		})
	}
	return reading.Wait()
}

func (c client) readQuery(ctx context.Context, query *sharedQuery, batch *store.Batch) error {
	if err := c.checkAccess(ctx, query.predicates); err != nil {
		return err
	}
	text, variables := query.request(batch.IDs)
	blocks, err := c.Query(ctx, text, variables)
	if err != nil {
		return err
	}
	for feature, path := range query.paths {
		for id := range batch.IDs {
			block := blocks[copyPrefix(id)+path.Block()]
			if values := appendValues(nil, block, path.Keys()); len(values) > 0 {
				batch.Set(id, feature, strings.Join(values, models.ListSeparator))
			}
		}
	}
	return nil
}

func failFeature(batch *store.Batch, feature int, err error) {
	for id := range batch.IDs {
		batch.Fail(id, feature, err)
	}
}

// appendValues appends what some keys lead to in an answer. It goes through every list on the way.
func appendValues(values []string, answer models.JSON, keys []string) []string {
	switch {
	case answer.IsArray():
		for element := range answer.Elements() {
			values = appendValues(values, element, keys)
		}
		return values
	case answer.IsNull():
		return values
	case len(keys) > 0:
		return appendValues(values, answer.Object().Get(keys[0]), keys[1:])
	default:
		return append(values, answer.Compact().Text())
	}
}
