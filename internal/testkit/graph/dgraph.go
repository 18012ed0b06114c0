// Package graph has a double of Dgraph's HTTP API, written from its documentation. It runs the
// loader's upserts. It does not evaluate DQL: a test says what each block answers.
package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/featreg/featreg/models"
)

// Dgraph stands in for one Alpha, which is the Dgraph server that holds data and answers queries.
type Dgraph struct {
	URL string

	mu      sync.Mutex
	faults  []http.HandlerFunc
	schema  map[string]string      // what follows the colon, by predicate
	nodes   []map[string]string    // each node's values, by predicate
	index   map[string]int         // places in nodes, by "predicate value"
	edges   map[edge]string        // each edge's interaction_count
	answers map[string]models.JSON // by "block id"
	queries []Query
}

// Query is a DQL query that the double was sent.
type Query struct {
	Query     string            `json:"query"`
	Variables map[string]string `json:"variables"`
	// Params is the URL's query string.
	Params string `json:"-"`
}

// NewDgraph starts a double with no schema and no data.
func NewDgraph(t testing.TB) *Dgraph {
	d := &Dgraph{
		schema:  map[string]string{},
		index:   map[string]int{},
		edges:   map[edge]string{},
		answers: map[string]models.JSON{},
	}
	server := httptest.NewServer(d)
	t.Cleanup(server.Close)
	d.URL = server.URL
	return d
}

// Refuse answers as Dgraph does when anything goes wrong: with status 200.
func Refuse(message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		const answer = `{"errors":[{"message":%s,"extensions":{"code":"ErrorInvalidRequest"}}],"data":null}`
		fmt.Fprintf(w, answer, models.Quote(message))
	}
}

// Abort is the answer to a transaction that conflicts with another.
func Abort() http.HandlerFunc { return Refuse("Transaction has been aborted. Please retry") }

// Throttle is the answer of a proxy in front of Dgraph to too many requests.
func Throttle(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "Too Many Requests", http.StatusTooManyRequests)
}

// Fail has each handler answer one of the next requests, in turn. Requests about the schema are served as usual.
func (d *Dgraph) Fail(faults ...http.HandlerFunc) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.faults = append(d.faults, faults...)
}

// Answer sets the result of a block in the query for one id. The block may have a prefix that ends in "_".
func (d *Dgraph) Answer(name, id string, answer models.JSON) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answers[name+" "+id] = answer
}

// Queries returns the queries that the double has been sent, except those for the schema.
func (d *Dgraph) Queries() []Query {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.queries
}

// Schema returns what follows the colon for each predicate.
func (d *Dgraph) Schema() map[string]string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return maps.Clone(d.schema)
}

func (d *Dgraph) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body fails below
	isAboutSchema := r.URL.Path == "/alter" || strings.Contains(string(body), schemaQuery)
	if !isAboutSchema {
		if fault := d.takeFault(); fault != nil {
			fault(w, r)
			return
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	data, err := d.serve(r, body)
	if err != nil {
		Refuse(err.Error())(w, r)
		return
	}
	fmt.Fprintf(w, `{"data":%s,"extensions":{"txn":{"start_ts":4}}}`, data)
}

func (d *Dgraph) takeFault() http.HandlerFunc {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.faults) == 0 {
		return nil
	}
	fault := d.faults[0]
	d.faults = d.faults[1:]
	return fault
}

const (
	schemaQuery = "schema {}"
	success     = `{"code":"Success","message":"Done"}`
)

var (
	predicateLine = regexp.MustCompile(`(?m)^(\w+): (.+) \.$`)
	blockStart    = regexp.MustCompile(`(\w+_)?([a-z]+)\(func:`)
	parameter     = regexp.MustCompile(`\$\w+`)
	definition    = regexp.MustCompile(`(\w+) as `)
)

func (d *Dgraph) serve(r *http.Request, body []byte) (models.JSON, error) {
	switch {
	case r.Method != http.MethodPost:
		return "", errors.New("invalid method")
	case r.URL.Path == "/alter":
		for _, line := range predicateLine.FindAllStringSubmatch(string(body), -1) {
			d.schema[line[1]] = line[2]
		}
		return success, nil
	case r.Header.Get("Content-Type") != "application/json":
		return "", errors.New("unsupported Content-Type")
	case r.URL.Path == "/mutate":
		return success, d.upsert(body, r.URL.Query().Get("commitNow") == "true")
	}
	query := Query{Params: r.URL.RawQuery}
	if err := json.Unmarshal(body, &query); err != nil {
		return "", err
	}
	if query.Query == schemaQuery {
		return d.describeSchema(), nil
	}
	d.queries = append(d.queries, query)
	return d.answer(query)
}

func (d *Dgraph) describeSchema() models.JSON {
	var predicates []models.JSON
	for name, line := range d.schema {
		predicates = append(predicates, models.JSON(fmt.Sprintf(`{"predicate":%q,"list":%t,"upsert":%t}`,
			name, strings.HasPrefix(line, "["), strings.Contains(line, "@upsert"))))
	}
	return models.Object{{Key: "schema", Value: models.Array(predicates)}}.JSON()
}

// answer expects a query's header on the first line, and on each further line the blocks for one id.
// It enforces Dgraph's rules on the names of variables and blocks.
func (d *Dgraph) answer(query Query) (models.JSON, error) {
	header, body, _ := strings.Cut(query.Query, "\n")
	defined := map[string]bool{}
	for _, match := range definition.FindAllStringSubmatch(body, -1) {
		if defined[match[1]] {
			return "", errors.New("some variables are declared multiple times")
		}
		defined[match[1]] = true
	}
	data := models.Object{}
	for line := range strings.Lines(body) {
		variable := parameter.FindString(line)
		if variable != "" && !strings.Contains(header, variable+": string") {
			return "", fmt.Errorf("variable not defined %s", variable)
		}
		for _, block := range blockStart.FindAllStringSubmatch(line, -1) {
			name := block[1] + block[2]
			if data.Get(name) != "" {
				return "", errors.New("duplicate aliases not allowed: " + name)
			}
			answer := models.JSON("[]")
			if given, ok := d.answers[block[2]+" "+query.Variables[variable]]; ok {
				answer = given
			}
			if name != "var" {
				data = data.With(name, answer)
			}
		}
	}
	return data.JSON(), nil
}
