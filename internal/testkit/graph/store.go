package graph

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// store is the double's data. Every query sees the latest commit.
type store struct {
	schema map[string]string // what follows the colon, by predicate
	values map[place]models.JSON
	// edges holds each edge's interaction_count, by its target. A predicate that starts with ~ is the reverse.
	edges map[place]map[uint64]models.JSON
	// indexed has the nodes with a value, and when that last changed, by "predicate value".
	indexed map[string][]uint64
	changed map[string]int

	lastUID      uint64
	clock        int
	hidden       []string
	alterRefusal string
}

type place struct {
	uid       uint64
	predicate string
}

func newStore() store {
	return store{
		schema:  map[string]string{},
		values:  map[place]models.JSON{},
		edges:   map[place]map[uint64]models.JSON{},
		indexed: map[string][]uint64{},
		changed: map[string]int{},
	}
}

var (
	predicateLine = regexp.MustCompile(`(?m)^([\w.]+): (.+) \.$`)
	upsertBlock   = regexp.MustCompile(
		`(?s)^upsert \{ query (\{.*?\})\nmutation @if\(eq\(len\((\w+)\), (\d)\)\) (.*) \}$`)
	quad = regexp.MustCompile(
		`^(\S+) <([\w.]+)> (?:("(?:[^"\\]|\\.)*")(?:\^\^<xs:(\w+)>)?|(\S+))(?: \(interaction_count=(\d+)\))? \.$`)
	blockLine = regexp.MustCompile(`^[{} ]*(?:(set|delete) \{)?$`)
)

func (s *store) alter(schema string) error {
	if s.alterRefusal != "" {
		return errors.New(s.alterRefusal)
	}
	for _, line := range predicateLine.FindAllStringSubmatch(schema, -1) {
		s.schema[line[1]] = line[2]
	}
	return nil
}

var tokenizer = regexp.MustCompile(`@index\((\w+)\)`)

func (s *store) describeSchema() models.JSON {
	var predicates []predicateSchema
	for name, line := range s.schema {
		if slices.Contains(s.hidden, name) {
			continue
		}
		p := predicateSchema{
			Name:    name,
			Type:    strings.Trim(strings.Fields(line)[0], "[]"),
			List:    strings.HasPrefix(line, "["),
			Upsert:  strings.Contains(line, "@upsert"),
			Reverse: strings.Contains(line, "@reverse"),
		}
		if match := tokenizer.FindStringSubmatch(line); match != nil {
			p.Tokenizer = match[1:]
		}
		predicates = append(predicates, p)
	}
	text, _ := json.Marshal(predicates) // strings and booleans cannot fail
	return models.Object{{Key: "schema", Value: models.JSON(text)}}.JSON()
}

// triple is a line of RDF.
type triple struct {
	remove                            bool
	subject, predicate, object, facet string
	value                             models.JSON
}

// mutate runs a mutation, or an upsert block with one condition on len. Each N-Quad must have a line of its own.
func (s *store) mutate(rdf string, params url.Values) (models.JSON, error) {
	queries := models.JSON("null")
	named := map[string]uint64{}
	if upsert := upsertBlock.FindStringSubmatch(rdf); upsert != nil {
		data, variables, err := s.query(upsert[1], nil)
		if err != nil {
			return "", err
		}
		queries = data.JSON()
		found := variables[upsert[2]]
		rdf = upsert[4]
		if strconv.Itoa(len(found)) != upsert[3] {
			rdf = ""
		} else if len(found) > 0 {
			named["uid("+upsert[2]+")"] = found[0]
		}
	}
	triples, err := parseRDF(rdf)
	if err != nil {
		return "", err
	}
	if start, err := strconv.Atoi(params.Get("startTs")); err == nil && s.conflicts(triples, start) {
		return "", errors.New(aborted) //nolint:staticcheck // the capital is in Dgraph's own wording
	}
	uids := models.Object{}
	uidOf := func(name string) uint64 {
		if uid, err := strconv.ParseUint(strings.Trim(name, "<>"), 0, 64); err == nil {
			return uid
		}
		if named[name] == 0 {
			s.lastUID++
			named[name] = s.lastUID
			uids = append(uids, models.Member{Key: strings.TrimPrefix(name, "_:"), Value: uidJSON(s.lastUID)})
		}
		return named[name]
	}
	if params.Get("commitNow") == "true" {
		for _, t := range triples {
			s.apply(t, uidOf)
		}
	}
	return models.Object{{Key: "queries", Value: queries}, {Key: "uids", Value: uids.JSON()}}.JSON(), nil
}

func uidJSON(uid uint64) models.JSON { return models.Quote(fmt.Sprintf("%#x", uid)) }

func parseRDF(rdf string) ([]triple, error) {
	var triples []triple
	remove := false
	opened := map[string]bool{}
	for line := range strings.SplitSeq(rdf, "\n") {
		if block := blockLine.FindStringSubmatch(line); block != nil {
			if block[1] != "" && opened[block[1]] {
				return nil, fmt.Errorf("of two %s blocks, Dgraph would drop the first without an error", block[1])
			}
			opened[block[1]] = true
			remove = block[1] == "delete"
			continue
		}
		match := quad.FindStringSubmatch(line)
		if match == nil {
			return nil, fmt.Errorf("while lexing %q", line)
		}
		t := triple{remove: remove, subject: match[1], predicate: match[2], object: match[5], facet: match[6]}
		if literal := match[3]; literal != "" {
			text, err := strconv.Unquote(literal)
			if err != nil {
				return nil, fmt.Errorf("while unquoting %s: %w", literal, err)
			}
			t.value = models.Quote(text)
			if match[4] == "float" {
				t.value = models.JSON(text)
			}
		}
		triples = append(triples, t)
	}
	return triples, nil
}

func indexKey(predicate string, value models.JSON) string { return predicate + " " + value.Text() }

// conflicts reports whether another transaction has written one of these values to a predicate with @upsert.
func (s *store) conflicts(triples []triple, start int) bool {
	return slices.ContainsFunc(triples, func(t triple) bool {
		return strings.Contains(s.schema[t.predicate], "@upsert") && s.changed[indexKey(t.predicate, t.value)] > start
	})
}

func (s *store) apply(t triple, uidOf func(string) uint64) {
	from := place{uid: uidOf(t.subject), predicate: t.predicate}
	if t.value == "" {
		to := uidOf(t.object)
		s.link(from, to, t)
		s.link(place{uid: to, predicate: "~" + t.predicate}, from.uid, t)
		return
	}
	if old, ok := s.values[from]; ok {
		key := indexKey(t.predicate, old)
		s.indexed[key] = slices.DeleteFunc(s.indexed[key], func(uid uint64) bool { return uid == from.uid })
	}
	s.values[from] = t.value
	key := indexKey(t.predicate, t.value)
	s.indexed[key] = append(s.indexed[key], from.uid)
	s.changed[key] = s.clock
}

func (s *store) link(from place, to uint64, t triple) {
	if s.edges[from] == nil {
		s.edges[from] = map[uint64]models.JSON{}
	}
	s.edges[from][to] = models.JSON(t.facet)
	if t.remove {
		delete(s.edges[from], to)
	}
}
