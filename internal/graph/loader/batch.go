package loader

import (
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/internal/graph/tally"
	"github.com/featreg/featreg/models"
)

// A batch also ends at so many values and nodes, or so many bytes of values.
const (
	maxValuesPerBatch     = 1000
	maxValueBytesPerBatch = 4 << 20
)

// batch is one transaction. It also stands for the edges between its own that needed no write, so that the
// monitor sees the whole window in each load.
type batch struct {
	number  int
	records int64

	set    []countedEdge
	remove []edge
	values []value
	// uids has all the nodes that it needs. The directory fills them in.
	uids uidsByNode
	// listed counts the values and the nodes that came as facts of their own.
	listed, valueBytes int

	counts, risks models.Histogram
}

type countedEdge struct {
	edge
	count int64
}

// newBatch has fixed buckets, so that loads can be compared.
func newBatch(number int) *batch {
	return &batch{
		number: number,
		uids:   uidsByNode{},
		counts: models.NewHistogram(1, 2, 3, 5, 10, 20, 50, 100, 1000),
		risks:  models.NewHistogram(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 10, 25, 50, 75),
	}
}

// hasRoomFor takes the most edges that a batch may write.
func (b *batch) hasRoomFor(f *fact, size int) bool {
	if f.kind == edgeFact {
		return len(b.set)+len(b.remove) < size
	}
	return b.listed < maxValuesPerBatch && b.valueBytes < maxValueBytesPerBatch
}

// add takes the side that says what the graph holds. Without one, every edge is written and none is removed.
func (b *batch) add(f *fact, held side) {
	b.records += f.records
	if f.kind == edgeFact {
		b.addEdge(f, held)
		return
	}
	b.listed++
	b.uids[f.value.node] = nil
	if f.kind == nodeFact {
		return
	}
	b.values = append(b.values, f.value)
	b.valueBytes += len(f.value.text)
	if f.value.column == colRisk {
		risk, _ := strconv.ParseFloat(f.value.text, 64) // it was checked when it was read
		observe(b.risks, risk)
	}
}

func (b *batch) addEdge(f *fact, held side) {
	count := min(f.wanted.Sum, models.MaxCount)
	var before tally.Total
	isRight := false
	switch held {
	case recorded:
		before = f.recorded
		isRight = before.Adds > 0 && (f.edge.purchase || min(before.Sum, models.MaxCount) == count)
	case inGraph:
		before = f.inGraph
		isRight = before.Adds == 1 && (f.edge.purchase || before.Sum == count)
	}
	switch {
	case f.wanted.Adds > 0:
		observe(b.counts, float64(count))
		if isRight {
			return
		}
		b.set = append(b.set, countedEdge{edge: f.edge, count: count})
	case before.Adds > 0:
		b.remove = append(b.remove, f.edge)
	default:
		return
	}
	b.uids[f.edge.user] = nil
	b.uids[f.edge.target] = nil
}

// observe counts a value in its bucket.
func observe(histogram models.Histogram, value float64) {
	bucket, _ := slices.BinarySearch(histogram.Bounds, value)
	histogram.Counts[bucket]++
}

func (b *batch) distributions() map[string]models.Histogram {
	distributions := map[string]models.Histogram{}
	if b.counts.Total() > 0 {
		distributions[colCount.String()] = b.counts
	}
	if b.risks.Total() > 0 {
		distributions[colRisk.String()] = b.risks
	}
	return distributions
}

// mutation is zero if there is nothing to write. It only sets and removes, so sending it twice changes nothing.
func (b *batch) mutation() mutation {
	var set, remove strings.Builder
	for _, e := range b.set {
		facet := ""
		if !e.purchase {
			facet = " (interaction_count=" + strconv.FormatInt(e.count, 10) + ")"
		}
		b.writeEdge(&set, e.edge, facet)
	}
	for _, v := range b.values {
		literal := stringLiteral(v.text)
		if v.column == colRisk {
			literal = `"` + v.text + `"^^<xs:float>`
		}
		for _, uid := range b.uids[v.node] {
			set.WriteString("<" + uid + "> <" + v.column.String() + "> " + literal + " .\n")
		}
	}
	for _, e := range b.remove {
		b.writeEdge(&remove, e, "")
	}
	return mutation{set: set.String(), remove: remove.String()}
}

// mutation holds the lines of RDF that one transaction sets and deletes.
type mutation struct{ set, remove string }

// blocks has one block of each kind at most, because Dgraph keeps only the last of several, without an error.
func (m mutation) blocks() string {
	blocks := ""
	if m.set != "" {
		blocks += "set {\n" + m.set + "}\n"
	}
	if m.remove != "" {
		blocks += "delete {\n" + m.remove + "}\n"
	}
	return blocks
}

func (b *batch) writeEdge(rdf *strings.Builder, e edge, facet string) {
	for _, from := range b.uids[e.user] {
		for _, to := range b.uids[e.target] {
			rdf.WriteString("<" + from + "> <" + e.predicate() + "> <" + to + ">" + facet + " .\n")
		}
	}
}
