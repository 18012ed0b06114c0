// Package dgraph reads DGRAPH sources: a feature is a DQL query that gets the id as a variable,
// and a path into its answer. A batch is one request, with a copy of each query for each id.
package dgraph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/internal/backend"
	"github.com/featreg/featreg/router/store"
)

// MaxCopies limits a batch's ids times its different queries.
const MaxCopies = 2000

const (
	keyURL, keyToken, keyTimeout = "featreg.dgraph", "featreg.dgraph.token", "featreg.dgraph.timeout"
	defaultTimeoutMillis         = "50"
)

// Type returns the store.
func Type() store.Type { return store.Type{Number: models.SourceDgraph, Open: open} }

type client struct {
	*dgraph.Client
	timeout time.Duration
}

func open(folder store.Folder, file string) (store.Client, error) {
	setting, err := backend.Settings(folder, file)
	if err != nil {
		return nil, err
	}
	millis, err := strconv.ParseUint(cmp.Or(setting(keyTimeout), defaultTimeoutMillis), 10, 32)
	if err != nil || millis == 0 {
		return nil, fmt.Errorf("%s must be a number of milliseconds", keyTimeout)
	}
	alpha, err := dgraph.New(dgraph.Config{URL: setting(keyURL), AccessToken: setting(keyToken)})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", keyURL, err)
	}
	return client{alpha, time.Duration(millis) * time.Millisecond}, nil
}

// shared is one query, and the features that take their values from its answer.
type shared struct {
	*models.GraphQuery
	paths map[int]models.GraphPath // by the feature's position
}

func (c client) Read(ctx context.Context, batch *store.Batch) error {
	queries := plan(batch)
	if len(queries) == 0 {
		return nil
	}
	if len(queries)*len(batch.IDs) > MaxCopies {
		return fmt.Errorf("dgraph: %d queries for each of %d ids are more than the %d that a batch can have", len(queries), len(batch.IDs), MaxCopies)
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	text, variables := request(queries, batch.IDs)
	blocks, err := c.Query(ctx, text, variables)
	if err != nil {
		return err
	}
	for q, query := range queries {
		for feature, path := range query.paths {
			for id := range batch.IDs {
				if values := path.Values(blocks[prefix(q, id)+path[0]]); len(values) > 0 {
					batch.Set(id, feature, strings.Join(values, "|"))
				}
			}
		}
	}
	return nil
}

// plan groups the features by their query, and fails those whose path does not fit it.
func plan(batch *store.Batch) (queries []*shared) {
	byText := map[string]*shared{}
	for i, feature := range batch.Features {
		text, path := feature.Config.Get(models.KeyQuery).Text(), models.ParseGraphPath(feature.Field)
		query, why := models.ParseGraphQuery(text)
		if why.IsZero() {
			why = query.CheckPath(path)
		}
		if !why.IsZero() {
			for id := range batch.IDs {
				batch.Fail(id, i, errors.New(why.String()))
			}
			continue
		}
		if byText[text] == nil {
			byText[text] = &shared{query, map[int]models.GraphPath{}}
			queries = append(queries, byText[text])
		}
		byText[text].paths[i] = path
	}
	return queries
}

func prefix(query, id int) string { return "q" + strconv.Itoa(query) + "i" + strconv.Itoa(id) + "_" }

// request puts ids only into the variables, so no id can change the query.
func request(queries []*shared, ids []string) (text string, variables map[string]string) {
	var blocks strings.Builder
	variables, declared := make(map[string]string, len(ids)), make([]string, len(ids))
	for i, id := range ids {
		variable := models.GraphID + strconv.Itoa(i)
		variables[variable], declared[i] = id, variable+": string"
		for q, query := range queries {
			query.WriteCopy(&blocks, prefix(q, i), variable)
			blocks.WriteByte('\n')
		}
	}
	return "query features(" + strings.Join(declared, ", ") + ") {\n" + blocks.String() + "}", variables
}
