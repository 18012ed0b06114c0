package graph

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// call goes past the faults, and fails the test on a refusal.
func (d *Dgraph) call(path, contentType, body string) models.Object {
	d.t.Helper()
	request := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	recorder := httptest.NewRecorder()
	d.Serve(recorder, request)
	answer := models.JSON(recorder.Body.String()).Object()
	assert.True(d.t, answer.Get("data").IsObject(), "Dgraph answered %s with %s", path, recorder.Body)
	return answer.Get("data").Object()
}

func (d *Dgraph) read(query string) models.Object {
	d.t.Helper()
	return d.call("/query", "application/json", `{"query": `+string(models.Quote(query))+`}`)
}

// Alter changes the schema.
func (d *Dgraph) Alter(schema string) {
	d.t.Helper()
	d.call("/alter", "application/dql", schema)
}

// Set writes N-Quads, as another program would.
func (d *Dgraph) Set(quads ...string) {
	d.t.Helper()
	d.call("/mutate?commitNow=true", "application/rdf", "{ set {\n"+strings.Join(quads, "\n")+"\n} }")
}

type predicateSchema struct {
	Name      string   `json:"predicate"`
	Type      string   `json:"type"`
	Tokenizer []string `json:"tokenizer,omitempty"`
	List      bool     `json:"list,omitempty"`
	Upsert    bool     `json:"upsert,omitempty"`
	Reverse   bool     `json:"reverse,omitempty"`
}

// Schema returns what follows the colon for each predicate.
func (d *Dgraph) Schema() map[string]string {
	d.t.Helper()
	var predicates []predicateSchema
	assert.NoError(d.t, json.Unmarshal([]byte(d.read(schemaQuery).Get("schema")), &predicates))
	lines := map[string]string{}
	for _, p := range predicates {
		line := p.Type
		if p.List {
			line = "[" + line + "]"
		}
		if p.Tokenizer != nil {
			line += " @index(" + strings.Join(p.Tokenizer, ", ") + ")"
		}
		if p.Upsert {
			line += " @upsert"
		}
		if p.Reverse {
			line += " @reverse"
		}
		lines[p.Name] = line
	}
	return lines
}

// Facts returns a line for each node and each edge, sorted.
func (d *Dgraph) Facts() (facts []string) {
	d.t.Helper()
	const (
		name = "dgraph.type user_id product_id"
		all  = "{ " + name + " risk_score name category " +
			"interacts_with @facets(interaction_count) { " + name + " } purchased { " + name + " } }"
	)
	nameOf := func(node models.Object) string {
		nodeType := strings.Trim(string(node.Get("dgraph.type")), `[]"`)
		return nodeType + ":" + node.Get("user_id").Text() + node.Get("product_id").Text()
	}
	add := func(words ...string) {
		facts = append(facts, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
	}
	blocks := d.read("{ users(func: has(user_id)) " + all + " products(func: has(product_id)) " + all + " }")
	for _, block := range blocks {
		for element := range block.Value.Elements() {
			node := element.Object()
			add(nameOf(node), node.Get("risk_score").Text(), node.Get("name").Text(), node.Get("category").Text())
			for _, predicate := range []string{"interacts_with", "purchased"} {
				for element := range node.Get(predicate).Elements() {
					target := element.Object()
					add(nameOf(node), predicate, nameOf(target), target.Get(predicate+"|interaction_count").Text())
				}
			}
		}
	}
	slices.Sort(facts)
	return facts
}

// Edges returns those of the facts that are edges.
func (d *Dgraph) Edges() []string {
	d.t.Helper()
	return slices.DeleteFunc(d.Facts(), func(fact string) bool {
		return !strings.Contains(fact, " interacts_with ") && !strings.Contains(fact, " purchased ")
	})
}
