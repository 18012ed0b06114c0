package dgraph

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/maypok86/otter/v2"

	"github.com/featreg/featreg/internal/graph/dql"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/store"
)

// parsedQuery is what a query's text says, whichever feature has it.
type parsedQuery struct {
	*dql.Query
	predicates []string
}

// parsedQueries saves each read from parsing again. It is by the queries' text.
type parsedQueries = otter.Cache[string, *parsedQuery]

func newParsedQueries() *parsedQueries {
	const maxTextBytes = 1 << 20
	return otter.Must(&otter.Options[string, *parsedQuery]{
		MaximumWeight: maxTextBytes,
		Weigher:       func(text string, _ *parsedQuery) uint32 { return uint32(min(len(text), dql.MaxBytes)) },
	})
}

// sharedQuery is one query with its arguments, and the features that take their values from its answer.
type sharedQuery struct {
	*parsedQuery
	arguments []models.Argument
	paths     map[int]dql.Path // by the feature's position
}

// groupByQuery groups the features by their query and arguments, and fails those whose settings do not fit together.
func (c client) groupByQuery(batch *store.Batch) []*sharedQuery {
	var queries []*sharedQuery
	byText := map[string][]*sharedQuery{}
	for i, feature := range batch.Features {
		text := feature.Config.Get(models.KeyQuery).Text()
		path := dql.SplitPath(feature.Field)
		parsed, err := c.parseAndCheck(text, path, feature.Arguments)
		if err != nil {
			failFeature(batch, i, errors.New(models.ExplainDQL(err).String()))
			continue
		}
		isAlike := func(other *sharedQuery) bool { return slices.Equal(other.arguments, feature.Arguments) }
		if at := slices.IndexFunc(byText[text], isAlike); at >= 0 {
			byText[text][at].paths[i] = path
			continue
		}
		query := &sharedQuery{parsedQuery: parsed, arguments: feature.Arguments, paths: map[int]dql.Path{i: path}}
		byText[text] = append(byText[text], query)
		queries = append(queries, query)
	}
	return queries
}

func (c client) parseAndCheck(text string, path dql.Path, arguments []models.Argument) (*parsedQuery, error) {
	parsed, known := c.parsed.GetIfPresent(text)
	if !known {
		query, err := dql.Parse(text)
		if err != nil {
			return nil, err
		}
		parsed = &parsedQuery{Query: query, predicates: query.Predicates()}
		c.parsed.Set(text, parsed)
	}
	if err := parsed.CheckParameters(models.DQLTypes(arguments)); err != nil {
		return nil, err
	}
	return parsed, parsed.CheckPath(path)
}

// copyPrefix sets the names in one copy of a query apart from those in the others.
func copyPrefix(id int) string { return "i" + strconv.Itoa(id) + "_" }

// request puts ids and arguments only into the variables, so no caller can change the query.
func (q *sharedQuery) request(ids []string) (text string, variables map[string]string) {
	var blocks strings.Builder
	var declarations []string
	variables = make(map[string]string, len(ids)+len(q.arguments))
	for i, id := range ids {
		variable := dql.IDParameter + strconv.Itoa(i)
		variables[variable] = id
		declarations = append(declarations, variable+": string")
		q.WriteCopy(&blocks, copyPrefix(i), variable)
		blocks.WriteByte('\n')
	}
	for _, argument := range q.arguments {
		variable := dql.Shared(argument.Name)
		variables[variable] = argument.Value
		declarations = append(declarations, variable+": "+string(argument.Type))
	}
	return "query features(" + strings.Join(declarations, ", ") + ") {\n" + blocks.String() + "}", variables
}
