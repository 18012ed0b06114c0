package loader

import (
	"bytes"
	"context"
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/featreg/featreg/internal/graph/tally"
)

// A key in the tally is a fact's name, a zero byte, and a detail. Ids hold no control character, so those
// can stand between a name's parts. All the keys of one fact have one rank, and so come out together.
//
//	edge    'e' user [predicate] [type] target    0    side
//	value   'v' [type] id [column]                0    position, text
//	node    'n' [type] id                         0
//
// The column is never colUser, which is zero.
type factKind byte

const (
	edgeFact  factKind = 'e'
	valueFact factKind = 'v'
	nodeFact  factKind = 'n'
)

// side says where an edge's count comes from. A day that stays in the window is both wanted and recorded.
type side byte

const (
	// wanted is in the files that are being loaded.
	wanted side = 1 << iota
	// recorded is in the days that the graph's record names.
	recorded
	// inGraph was read from the graph.
	inGraph
	// mirrored is the other direction of a row, and no record of its own.
	mirrored
)

// positionBytes holds a file's place among the sources, and a row's number.
const positionBytes = 4 + 8

// A flag in a name is one of these control characters. Zero would end the name.
const (
	no  = 1
	yes = 2
)

func flag(set bool) byte {
	if set {
		return yes
	}
	return no
}

// factWriter adds facts to a tally from one goroutine.
type factWriter struct {
	*tally.Adder
	key []byte
}

// rankOf keeps the facts of one node together, so that a batch looks few nodes up.
func rankOf(id string, name []byte) uint64 {
	return xxhash.Sum64String(id)<<32 | xxhash.Sum64(name)>>32
}

// addEdge returns a hash of the edge and its count.
func (w *factWriter) addEdge(e edge, count int64, from side) (uint64, error) {
	w.key = append(w.key[:0], byte(edgeFact))
	w.key = append(w.key, e.user.id...)
	w.key = append(w.key, flag(e.purchase), flag(e.target.product))
	w.key = append(w.key, e.target.id...)
	rank := rankOf(e.user.id, w.key)
	hash := xxhash.Sum64(binary.BigEndian.AppendUint64(w.key, uint64(count)))
	w.key = append(w.key, 0, byte(from))
	return hash, w.Add(rank, w.key, count)
}

// addValue takes the value's position, since the last one wins.
func (w *factWriter) addValue(v value, file int, row int64) error {
	w.key = append(w.key[:0], byte(valueFact), flag(v.node.product))
	w.key = append(w.key, v.node.id...)
	w.key = append(w.key, byte(v.column))
	rank := rankOf(v.node.id, w.key)
	w.key = append(w.key, 0)
	w.key = binary.BigEndian.AppendUint32(w.key, uint32(file))
	w.key = binary.BigEndian.AppendUint64(w.key, uint64(row))
	w.key = append(w.key, v.text...)
	return w.Add(rank, w.key, 0)
}

func (w *factWriter) addNode(n node) error {
	w.key = append(w.key[:0], byte(nodeFact), flag(n.product))
	w.key = append(w.key, n.id...)
	rank := rankOf(n.id, w.key)
	w.key = append(w.key, 0)
	return w.Add(rank, w.key, 0)
}

// fact is all that the tally has on one edge, value or node.
type fact struct {
	kind factKind
	edge edge
	// These are an edge's totals on each side.
	wanted, recorded, inGraph tally.Total
	// value has only its node for a nodeFact.
	value value
	// records is how many rows of the files it stands for.
	records int64
}

// eachFact visits the facts in an order that depends only on what they are.
func eachFact(ctx context.Context, totals *tally.Tally, visit func(*fact) error) error {
	reader := totals.NewReader()
	for _, span := range totals.Split(tally.Everything()) {
		if err := ctx.Err(); err != nil {
			return err
		}
		var (
			current     fact
			currentName []byte
		)
		finish := func() error {
			if currentName == nil {
				return nil
			}
			return visit(&current)
		}
		err := reader.Each(span, func(_ uint64, key []byte, total tally.Total) error {
			name, detail, _ := bytes.Cut(key, []byte{0})
			if !bytes.Equal(name, currentName) {
				if err := finish(); err != nil {
					return err
				}
				current = factNamed(name)
				currentName = name
			}
			current.add(detail, total)
			return nil
		})
		if err != nil {
			return err
		}
		if err := finish(); err != nil {
			return err
		}
	}
	return nil
}

func factNamed(name []byte) fact {
	f := fact{kind: factKind(name[0])}
	rest := string(name[1:])
	switch f.kind {
	case edgeFact:
		at := strings.IndexAny(rest, string([]byte{no, yes}))
		f.edge = edge{
			user:     node{id: rest[:at]},
			purchase: rest[at] == yes,
			target:   node{product: rest[at+1] == yes, id: rest[at+2:]},
		}
	case valueFact:
		last := len(rest) - 1
		f.value = value{node: node{product: rest[0] == yes, id: rest[1:last]}, column: column(rest[last])}
	case nodeFact:
		f.value = value{node: node{product: rest[0] == yes, id: rest[1:]}}
	}
	return f
}

func (f *fact) add(detail []byte, total tally.Total) {
	switch f.kind {
	case edgeFact:
		f.addSide(side(detail[0]), total)
	case valueFact:
		f.value.text = string(detail[positionBytes:])
	case nodeFact:
		f.records += total.Adds
	}
}

func (f *fact) addSide(from side, total tally.Total) {
	if from&wanted != 0 {
		f.wanted = f.wanted.Plus(total)
	}
	if from&recorded != 0 {
		f.recorded = f.recorded.Plus(total)
	}
	if from&inGraph != 0 {
		f.inGraph = f.inGraph.Plus(total)
	}
	if from&(wanted|mirrored) == wanted {
		f.records += total.Adds
	}
}
