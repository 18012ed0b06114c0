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

// upsert knows lookups by eq, conditions on len, and nested JSON with facets.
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
	found := map[string]int{}
	for line := range strings.Lines(strings.TrimSuffix(strings.TrimPrefix(request.Query, "{\n"), "}")) {
		match := lookup.FindStringSubmatch(line)
		if match == nil {
			return fmt.Errorf("while lexing %q", line)
		}
		if !strings.Contains(d.schema[match[2]], "@index") {
			return fmt.Errorf("predicate %s is not indexed", match[2])
		}
		id, _ := strconv.Unquote(match[3]) // the pattern admits nothing else
		if node, ok := d.index[match[2]+" "+id]; ok {
			found["uid("+match[1]+")"] = node
		}
	}
	uids := maps.Clone(found)
	for _, mutation := range request.Mutations {
		_, exists := found[condition.ReplaceAllString(mutation.Cond, "uid($1)")]
		for _, object := range mutation.Set {
			if commit && !exists {
				d.set(object, uids)
			}
		}
	}
	return nil
}

// set gives a variable that found nothing one new node, across all the mutations.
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

// Facts describes each node and each edge in a line, in order.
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
