package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// evaluation runs one query's blocks in the order in which they stand.
type evaluation struct {
	*store
	variables map[string][]uint64
}

func (s *store) query(text string, given map[string]string) (models.Object, map[string][]uint64, error) {
	blocks, err := parseQuery(text, given)
	if err != nil {
		return nil, nil, err
	}
	e := evaluation{store: s, variables: map[string][]uint64{}}
	data := models.Object{}
	for _, block := range blocks {
		function := block.arguments["func"]
		if len(function) < 2 {
			return nil, nil, fmt.Errorf("the block %s starts from no function", block.name)
		}
		if slices.Contains(s.hidden, function[1]) {
			continue
		}
		uids, err := e.start(function[0], function[1:])
		if err != nil {
			return nil, nil, err
		}
		nodes := e.nodes(block, uids, nil)
		if block.name != "var" {
			data = data.With(block.name, models.Array(nodes))
		}
	}
	return data, e.variables, nil
}

func (e evaluation) start(function string, arguments []string) ([]uint64, error) {
	var uids []uint64
	switch predicate := arguments[0]; function {
	case "eq":
		if !strings.Contains(e.schema[predicate], "@index") {
			return nil, fmt.Errorf(": Predicate %s is not indexed", predicate)
		}
		for _, value := range arguments[1:] {
			uids = append(uids, e.indexed[predicate+" "+value]...)
		}
	case "has":
		for uid := uint64(1); uid <= e.lastUID; uid++ {
			at := place{uid: uid, predicate: predicate}
			if e.values[at] != "" || len(e.edges[at]) > 0 {
				uids = append(uids, uid)
			}
		}
	case "uid":
		for _, argument := range arguments {
			uids = append(uids, e.variables[argument]...)
			if uid, err := strconv.ParseUint(argument, 0, 64); err == nil {
				uids = append(uids, uid)
			}
		}
	default:
		return nil, fmt.Errorf("the double does not know the function %s", function)
	}
	return uids, nil
}

// nodes answers a selection for some nodes. The counts are those of the edges that lead to them, if any do.
func (e evaluation) nodes(s selection, uids []uint64, counts map[uint64]models.JSON) []models.JSON {
	uids = e.page(s, uids)
	if s.variable != "" {
		e.variables[s.variable] = append(e.variables[s.variable], uids...)
	}
	var nodes []models.JSON
	for _, uid := range uids {
		node := models.Object{}
		for _, child := range s.children {
			node = node.With(child.name, e.field(child, uid))
		}
		if len(node) == 0 {
			continue
		}
		if len(s.facets) == 1 {
			node = node.With(s.name+"|"+s.facets[0], counts[uid])
		}
		nodes = append(nodes, node.JSON())
	}
	return nodes
}

// page applies after, orderdesc and first.
func (e evaluation) page(s selection, uids []uint64) []uint64 {
	uids = slices.Compact(slices.Sorted(slices.Values(uids)))
	if after := s.arguments["after"]; after != nil {
		last, _ := strconv.ParseUint(after[0], 0, 64)
		uids = slices.DeleteFunc(uids, func(uid uint64) bool { return uid <= last })
	}
	if order := s.arguments["orderdesc"]; order != nil {
		numberOf := func(uid uint64) float64 {
			number, _ := strconv.ParseFloat(string(e.values[place{uid: uid, predicate: order[0]}]), 64)
			return number
		}
		slices.SortStableFunc(uids, func(a, b uint64) int { return cmp.Compare(numberOf(b), numberOf(a)) })
	}
	if first := s.arguments["first"]; first != nil {
		limit, _ := strconv.Atoi(first[0])
		uids = uids[:min(limit, len(uids))]
	}
	return uids
}

// field returns "" for what a node lacks.
func (e evaluation) field(s selection, uid uint64) models.JSON {
	at := place{uid: uid, predicate: s.name}
	switch {
	case slices.Contains(e.hidden, s.name):
		return ""
	case s.name == "uid":
		if s.variable != "" {
			e.variables[s.variable] = append(e.variables[s.variable], uid)
		}
		return uidJSON(uid)
	case s.name == "dgraph.type" && e.values[at] != "":
		return models.Array([]models.JSON{e.values[at]})
	case e.values[at] != "":
		return e.values[at]
	}
	counts := e.edges[at]
	targets := slices.Collect(maps.Keys(counts))
	if len(s.facets) == 3 && s.facets[0] == "ge" {
		least, _ := strconv.ParseInt(s.facets[2], 10, 64)
		targets = slices.DeleteFunc(targets, func(target uint64) bool {
			count, ok := counts[target].Int()
			return !ok || count < least
		})
	}
	nodes := e.nodes(s, targets, counts)
	if nodes == nil {
		return ""
	}
	return models.Array(nodes)
}
