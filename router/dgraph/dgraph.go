// Package dgraph reads DGRAPH sources: a feature is a DQL query that gets the id as a variable,
// and a path into its answer. A batch is one request, with a copy of each query for each id.
package dgraph

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/graph/dql"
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
)

// Type returns the store.
func Type() store.Type { return store.Type{Number: models.SourceDgraph, Open: open} }

type client struct {
	*dgraph.Client
	timeout time.Duration
	server  string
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
	opened := client{Client: alpha, timeout: timeout, server: backend.ServerName(alpha.URL())}
	if settings.Get(keyToken) != "" {
		opened.access = newAccess()
	}
	return opened, nil
}

// Locate implements [store.Locator].
func (c client) Locate(context.Context, store.Source) models.Location {
	return models.Location{Servers: []string{c.server}}
}

// sharedQuery is one query, and the features that take their values from its answer.
type sharedQuery struct {
	*dql.Query
	paths map[int]dql.Path // by the feature's position
}

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	queries := groupByQuery(batch)
	if len(queries)*len(batch.IDs) > MaxCopies {
		return fmt.Errorf("dgraph: %d queries for each of %d ids are more than the %d that a batch can have",
			len(queries), len(batch.IDs), MaxCopies)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	queries, err := c.dropForbidden(ctx, queries, batch)
	if err != nil || len(queries) == 0 {
		return err
	}
	text, variables := buildRequest(queries, batch.IDs)
	blocks, err := c.Query(ctx, text, variables)
	if err != nil {
		return err
	}
	for q, query := range queries {
		for feature, path := range query.paths {
			for id := range batch.IDs {
				block := blocks[copyPrefix(q, id)+path.Block()]
				if values := appendValues(nil, block, path.Keys()); len(values) > 0 {
					batch.Set(id, feature, strings.Join(values, models.ListSeparator))
				}
			}
		}
	}
	return nil
}

// groupByQuery groups the features by their query, and fails those whose path does not fit it.
func groupByQuery(batch *store.Batch) []*sharedQuery {
	var queries []*sharedQuery
	byText := map[string]*sharedQuery{}
	for i, feature := range batch.Features {
		text := feature.Config.Get(models.KeyQuery).Text()
		path := dql.SplitPath(feature.Field)
		query, err := parse(text, path)
		if err != nil {
			explained := errors.New(models.ExplainDQL(err).String())
			for id := range batch.IDs {
				batch.Fail(id, i, explained)
			}
			continue
		}
		if byText[text] == nil {
			byText[text] = &sharedQuery{Query: query, paths: map[int]dql.Path{}}
			queries = append(queries, byText[text])
		}
		byText[text].paths[i] = path
	}
	return queries
}

func parse(text string, path dql.Path) (*dql.Query, error) {
	query, err := dql.Parse(text)
	if err != nil {
		return nil, err
	}
	return query, query.CheckPath(path)
}

// copyPrefix sets the names in one copy of a query apart from those in the others.
func copyPrefix(query, id int) string {
	return "q" + strconv.Itoa(query) + "i" + strconv.Itoa(id) + "_"
}

// buildRequest puts ids only into the variables, so no id can change the query.
func buildRequest(queries []*sharedQuery, ids []string) (text string, variables map[string]string) {
	var blocks strings.Builder
	variables = make(map[string]string, len(ids))
	declarations := make([]string, len(ids))
	for i, id := range ids {
		variable := dql.IDParameter + strconv.Itoa(i)
		variables[variable] = id
		declarations[i] = variable + ": string"
		for q, query := range queries {
			query.WriteCopy(&blocks, copyPrefix(q, i), variable)
			blocks.WriteByte('\n')
		}
	}
	return "query features(" + strings.Join(declarations, ", ") + ") {\n" + blocks.String() + "}", variables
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
