// Package risk sets up the example of docs/graphql.md from that page's own text, with the built binary: the daily job
// that fills the graph, and a router that is asked over GraphQL.
package risk

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/interactions"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/models"
)

// WindowDays is how many days the graph holds.
const WindowDays = 7

// Example is a router that serves the page's feature set from a Dgraph.
type Example struct {
	t                    testing.TB
	page                 string
	dgraphURL, routerURL string
	counts               string // the folder
}

// Start publishes the page's items, and waits until a router serves them.
func Start(t testing.TB, dgraphURL string) *Example {
	t.Helper()
	root := testkit.Run(t, exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/featreg/featreg")).Stdout
	page := assert.Must(os.ReadFile(filepath.Join(strings.TrimSpace(root), "docs", "graphql.md")))(t)
	e := &Example{t: t, page: string(page), dgraphURL: dgraphURL, counts: t.TempDir()}

	registry := rest.New(t)
	items := e.write("risk.yaml", e.Block("yaml"))
	e.run("apply", items, "--url", registry.URL, "--token", registry.Token(registry.Owner))
	registry.Shipped(assert.Must(registry.Client(registry.Owner).Change(t.Context(), 1))(t))

	// A slow answer must be waited for, and not turn into a failure.
	client := e.write("dgraph_social.properties", "featreg.dgraph="+dgraphURL+"\nfeatreg.dgraph.timeout=40000\n")
	e.routerURL = testkit.Start(t, "router", "--listen", "127.0.0.1:0", "--clients", filepath.Dir(client),
		"--url", registry.URL, "--token", registry.Token(registry.Router)).URL
	testkit.Eventually(t, func() error {
		answer := e.post(`{featureSet(name: "product_risk", keys: {}) {name}}`, nil)
		if bytes.Contains(answer, []byte(`"errors"`)) {
			return errors.New(string(answer))
		}
		return nil
	})
	return e
}

// Block returns the page's first block of code in a language.
func (e *Example) Block(language string) string {
	_, after, found := strings.Cut(e.page, "```"+language+"\n")
	assert.True(e.t, found, "the page has no %s", language)
	code, _, _ := strings.Cut(after, "```")
	return code
}

func (e *Example) write(name, content string) string {
	path := filepath.Join(e.t.TempDir(), name)
	assert.NoError(e.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (e *Example) run(args ...string) {
	e.t.Helper()
	outcome := testkit.Run(e.t, testkit.Command(e.t, args...))
	assert.True(e.t, outcome.Code == 0, "%q failed: %s%s", args, outcome.Stdout, outcome.Stderr)
}

// Count runs `featreg graph count` on a log, with days cut as an [interactions.World] cuts them.
func (e *Example) Count(log string) {
	e.t.Helper()
	e.run("graph", "count", log, "--out", e.counts, "--zone", "+08:00")
}

// Load runs `featreg graph load --days 7` on what was counted, and on a file of risk scores.
func (e *Example) Load(scores string) {
	e.t.Helper()
	e.run("graph", "load", e.counts, scores, "--days", "7", "--interactions", "click,message",
		"--dgraph-url", e.dgraphURL)
}

// EachDay runs the daily job on ten days of a world, and calls check after each. The six days before are counted
// first, so that every window is whole.
func (e *Example) EachDay(world interactions.World, check func(day int, window interactions.Window)) {
	e.t.Helper()
	logs := e.t.TempDir()
	count := func(day int) { e.Count(world.WriteLog(e.t, filepath.Join(logs, world.Date(day)+".csv"), day)) }
	for day := range WindowDays - 1 {
		count(day)
	}
	scores := world.RiskFile(e.t)
	for first := range 10 {
		last := first + WindowDays - 1
		count(last)
		e.Load(scores)
		check(first+1, world.Window(first, last))
	}
}

// Question has the variables of the page's query.
type Question struct {
	Products []string `json:"products"`
	N        int64    `json:"n"`
	Top      int      `json:"top,omitempty"`
}

// Ask sends the page's query, and returns the answer as it came.
func (e *Example) Ask(question Question) models.JSON {
	e.t.Helper()
	return models.JSON(e.post(e.Block("graphql"), &question))
}

func (e *Example) post(query string, variables *Question) []byte {
	e.t.Helper()
	body := assert.Must(json.Marshal(map[string]any{"query": query, "variables": variables}))(e.t)
	response, err := http.Post(e.routerURL+"/graphql", "application/json", bytes.NewReader(body))
	assert.NoError(e.t, err)
	defer response.Body.Close()
	return assert.Must(io.ReadAll(response.Body))(e.t)
}

// Check fails the test unless an answer is what brute force finds in a window. It returns how many scores it has.
func (e *Example) Check(question Question, answer models.JSON, window interactions.Window) (scores int) {
	e.t.Helper()
	var decoded struct {
		Errors []json.RawMessage
		Data   struct {
			FeatureSet struct {
				Columns []struct{ Values [][]float64 }
			}
		}
	}
	assert.NoError(e.t, json.Unmarshal([]byte(answer), &decoded))
	assert.True(e.t, len(decoded.Errors) == 0, "%+v: %s", question, decoded.Errors)
	assert.Len(e.t, decoded.Data.FeatureSet.Columns, 1)
	values := decoded.Data.FeatureSet.Columns[0].Values
	assert.Len(e.t, values, len(question.Products))
	for i, product := range question.Products {
		want := window.RiskScores(product, question.N)
		if question.Top > 0 {
			want = want[:min(len(want), question.Top)]
		}
		assert.True(e.t, slices.Equal(values[i], want), "%s with N=%d: got %d scores, want %d:\n%v\n%v",
			product, question.N, len(values[i]), len(want), values[i], want)
		scores += len(want)
	}
	return scores
}
