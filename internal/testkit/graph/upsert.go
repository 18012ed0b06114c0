package graph

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

type edge struct {
	from      int
	predicate string
	to        int
}

var (
	lookup    = regexp.MustCompile(`^(\w+) as var\(func: eq\((\w+), ("(?:[^"\\]|\\["\\])*")\)\)\n$`)
	condition = regexp.MustCompile(`^@if\(eq\(len\((\w+)\), 0\)\)$`)
)

// upsert runs as much of an upsert block as the loader uses: lookups by eq, conditions on len, and
// nested JSON with facets.
func (d *Dgraph) upsert(body []byte, commit bool) error {
	var request struct {
		Query     string
		Mutations []struct {
			Cond string
			Set  []models.Object
		}
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	found, err := d.lookUp(request.Query)
	if err != nil {
		return err
	}
	if !commit {
		return nil
	}
	uids := maps.Clone(found)
	for _, mutation := range request.Mutations {
		// The one condition that the loader sends is that a lookup found nothing.
		variable := condition.ReplaceAllString(mutation.Cond, "uid($1)")
		if _, exists := found[variable]; exists {
			continue
		}
		for _, object := range mutation.Set {
			d.set(object, uids)
		}
	}
	return nil
}

// lookUp runs an upsert's query. It returns the nodes that it found, under names such as "uid(a)".
func (d *Dgraph) lookUp(query string) (map[string]int, error) {
	found := map[string]int{}
	lookups := strings.TrimSuffix(strings.TrimPrefix(query, "{\n"), "}")
	for line := range strings.Lines(lookups) {
		match := lookup.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("while lexing %q", line)
		}
		variable, predicate, quotedID := match[1], match[2], match[3]
		if !strings.Contains(d.schema[predicate], "@index") {
			return nil, fmt.Errorf("predicate %s is not indexed", predicate)
		}
		id, _ := strconv.Unquote(quotedID) // the pattern admits only a valid string
		if node, ok := d.index[predicate+" "+id]; ok {
			found["uid("+variable+")"] = node
		}
	}
	return found, nil
}

// set writes an object to its node, and returns the node. A variable that found nothing gets a new node,
// which is added to uids so that the other mutations use it too.
func (d *Dgraph) set(object models.Object, uids map[string]int) int {
	uid := object.Get("uid").Text()
	if _, ok := uids[uid]; !ok {
		uids[uid] = len(d.nodes)
		d.nodes = append(d.nodes, map[string]string{})
	}
	node := uids[uid]
	for _, member := range object {
		if target := member.Value.Object(); target != nil {
			added := edge{from: node, predicate: member.Key, to: d.set(target, uids)}
			d.edges[added] = target.Get(member.Key + "|interaction_count").Text()
		} else if member.Key != "uid" && !strings.Contains(member.Key, "|") {
			d.nodes[node][member.Key] = member.Value.Text()
			d.index[member.Key+" "+member.Value.Text()] = node
		}
	}
	return node
}

// Facts returns a line for each node and each edge, sorted.
func (d *Dgraph) Facts() (facts []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	name := func(node int) string {
		return d.nodes[node]["dgraph.type"] + ":" + d.nodes[node]["user_id"] + d.nodes[node]["product_id"]
	}
	add := func(words ...string) {
		facts = append(facts, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	for node, values := range d.nodes {
		add(name(node), values["risk_score"], values["name"], values["category"])
	}
	for e, count := range d.edges {
		add(name(e.from), e.predicate, name(e.to), count)
	}
	slices.Sort(facts)
	return facts
}
