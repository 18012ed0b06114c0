// Package graph has a double of Dgraph's HTTP API. It stores nodes and edges, and runs as much of DQL and RDF
// as the loader and the documented query use. For any other query, a test says what each block answers.
//
// Tests that call [RealOrDouble] run on a real Dgraph too, which keeps the double honest.
package graph

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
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

	// backend takes the requests that no fault answers. It is the double, or a proxy to a real Dgraph.
	backend http.Handler
	t       testing.TB

	mu      sync.Mutex
	faults  []http.HandlerFunc
	health  Health
	store   store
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
	d := &Dgraph{t: t, store: newStore(), answers: map[string]models.JSON{}}
	d.backend = http.HandlerFunc(d.serveDouble)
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
func Abort() http.HandlerFunc { return Refuse(aborted) }

// Throttle is the answer of a proxy in front of Dgraph to too many requests.
func Throttle(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, "Too Many Requests", http.StatusTooManyRequests)
}

// Serve answers as usual. Among faults, it lets a request through.
func (d *Dgraph) Serve(w http.ResponseWriter, r *http.Request) { d.backend.ServeHTTP(w, r) }

// Hide makes the double act as if ACLs forbade reading some predicates. It drops them without an error.
func (d *Dgraph) Hide(predicates ...string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.store.hidden = predicates
}

// RefuseAlter makes the double answer /alter with a message, or take it again if that is empty.
func (d *Dgraph) RefuseAlter(message string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.store.alterRefusal = message
}

// Fail has each handler answer one of the next requests, in turn. Requests about the schema are served as usual.
func (d *Dgraph) Fail(faults ...http.HandlerFunc) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.faults = append(d.faults, faults...)
}

// Answer sets the result of a block in the query for one id. The block may have a prefix that ends in "_".
// It holds for as long as the double has no nodes.
func (d *Dgraph) Answer(name, id string, answer models.JSON) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answers[name+" "+id] = answer
}

// Queries returns the queries that have been sent, except those for the schema and those that a fault took.
func (d *Dgraph) Queries() []Query {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.queries
}

func (d *Dgraph) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body fails later
	r.Body = io.NopCloser(bytes.NewReader(body))
	if r.URL.Path == "/alter" || strings.Contains(string(body), schemaQuery) {
		d.Serve(w, r)
		return
	}
	if fault := d.takeFault(); fault != nil {
		fault(w, r)
		return
	}
	if query := (Query{Params: r.URL.RawQuery}); r.URL.Path == "/query" && json.Unmarshal(body, &query) == nil {
		d.noteQuery(query)
	}
	d.Serve(w, r)
}

func (d *Dgraph) noteQuery(query Query) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.queries = append(d.queries, query)
}

func (d *Dgraph) serveDouble(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body fails below
	d.mu.Lock()
	defer d.mu.Unlock()
	if r.URL.Path == "/health" || r.URL.Path == "/state" {
		d.health.serve(w, r)
		return
	}
	d.store.clock++
	data, err := d.serve(r, body)
	if err != nil {
		Refuse(err.Error())(w, r)
		return
	}
	fmt.Fprintf(w, `{"data":%s,"extensions":{"txn":{"start_ts":%d}}}`, data, d.store.clock)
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
	aborted     = "Transaction has been aborted. Please retry"
)

var (
	blockStart = regexp.MustCompile(`(\w+_)?([a-z]+)\(func:`)
	parameter  = regexp.MustCompile(`\$\w+`)
	definition = regexp.MustCompile(`(\w+) as `)
)

func (d *Dgraph) serve(r *http.Request, body []byte) (models.JSON, error) {
	contentType := r.Header.Get("Content-Type")
	switch {
	case r.Method != http.MethodPost:
		return "", errors.New("invalid method")
	case r.URL.Path == "/alter":
		return `{"code":"Success","message":"Done"}`, d.store.alter(string(body))
	case r.URL.Path == "/mutate" && contentType == "application/rdf":
		return d.store.mutate(string(body), r.URL.Query())
	case r.URL.Path != "/query" || contentType != "application/json":
		return "", errors.New("unsupported Content-Type")
	}
	var query Query
	if err := json.Unmarshal(body, &query); err != nil {
		return "", err
	}
	if query.Query == schemaQuery {
		return d.store.describeSchema(), nil
	}
	if isFeatures := len(query.Variables) > 0; isFeatures && len(d.store.values) == 0 {
		return d.answer(query)
	}
	data, _, err := d.store.query(query.Query, query.Variables)
	return data.JSON(), err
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
