package loader

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/featreg/featreg/internal/graph/dataset"
	"github.com/featreg/featreg/internal/graph/tally"
)

// reading says how files go into the tally.
type reading struct {
	sideOf func(*source) side
	// listsNodes adds both ends of each edge as facts of their own, so that they can be counted.
	listsNodes bool
}

func allWanted(*source) side { return wanted }

// digests holds a hash of each day's edges and counts. The order of files and rows does not change it.
type digests map[dataset.Day]uint64

// readFiles adds the rows of some files to the tally, on all cores.
func (l *Load) readFiles(ctx context.Context, totals *tally.Tally, sources []*source, how reading) (digests, error) {
	var (
		mu      sync.Mutex
		days    = digests{}
		unknown = unknownActions{}
	)
	places := make(chan int, len(sources))
	for place := range sources {
		places <- place
	}
	close(places)
	readers, ctx := errgroup.WithContext(ctx)
	for range min(runtime.GOMAXPROCS(0), len(sources)) {
		readers.Go(func() error {
			facts := &factWriter{Adder: totals.NewAdder()}
			for place := range places {
				s := sources[place]
				r := fileReader{load: l, facts: facts, source: s, place: place, side: how.sideOf(s)}
				r.listsNodes = how.listsNodes
				if err := r.read(ctx); err != nil {
					return err
				}
				mu.Lock()
				if s.holds == holdsEdges {
					days[s.day] += r.digest
				}
				maps.Copy(unknown, r.unknown)
				mu.Unlock()
			}
			return facts.Flush()
		})
	}
	if err := readers.Wait(); err != nil {
		return nil, err
	}
	return days, unknown.err()
}

// fileReader turns one file's rows into facts.
type fileReader struct {
	load       *Load
	facts      *factWriter
	source     *source
	place      int
	side       side
	listsNodes bool

	digest  uint64
	unknown unknownActions
	// latest has the last value of each column. Files repeat a user's score in each of that user's rows.
	latest [columnCount]value
}

func (r *fileReader) read(ctx context.Context) error {
	f, err := openFile(r.source)
	if err != nil {
		return err
	}
	defer f.close()
	r.unknown = unknownActions{}
	err = f.eachRow(func(number int64, row *cells) error {
		if err := r.addRow(f.holds, number, row); err != nil {
			return fmt.Errorf("row %d: %w", number, err)
		}
		if r.side&wanted != 0 {
			r.load.rowsRead.Add(1)
		}
		return ctx.Err()
	})
	if err != nil {
		return fmt.Errorf("%s: %w", r.source.path, err)
	}
	return nil
}

func (r *fileReader) addRow(holds content, number int64, row *cells) error {
	if holds == holdsEdges {
		return r.addEdgeRow(number, row)
	}
	idColumn := holds.columns()[0]
	n, err := row.node(idColumn, holds == holdsProducts)
	if err != nil {
		return err
	}
	if err := r.facts.addNode(n); err != nil {
		return err
	}
	return r.addValues(n, number, row)
}

func (r *fileReader) addEdgeRow(number int64, row *cells) error {
	name := foldAction(row[colAction])
	action, known := r.load.meanings[name]
	if !known {
		if r.unknown[name] == "" && len(r.unknown) < maxUnknownActions {
			r.unknown[name] = fmt.Sprintf("%s: row %d", r.source.path, number)
		}
		return nil
	}
	if action == ignored {
		if r.side&wanted != 0 {
			r.load.rowsIgnored.Add(1)
		}
		return nil
	}
	e, err := row.edge(action)
	if err != nil {
		return err
	}
	count, err := row.count()
	if err != nil {
		return err
	}
	if err := r.addEdge(e, count); err != nil {
		return err
	}
	if err := r.addValues(e.user, number, row); err != nil {
		return err
	}
	if e.target.product {
		return r.addValues(e.target, number, row)
	}
	return nil
}

func (r *fileReader) addEdge(e edge, count int64) error {
	hash, err := r.facts.addEdge(e, count, r.side)
	if err != nil {
		return err
	}
	r.digest += hash
	if r.load.options.BothDirections && !e.target.product && e.target != e.user {
		hash, err := r.facts.addEdge(edge{user: e.target, target: e.user}, count, r.side|mirrored)
		if err != nil {
			return err
		}
		r.digest += hash
	}
	if !r.listsNodes {
		return nil
	}
	if err := r.facts.addNode(e.user); err != nil {
		return err
	}
	return r.facts.addNode(e.target)
}

// addValues adds those of a row's values that such a node can have.
func (r *fileReader) addValues(n node, number int64, row *cells) error {
	if r.side&wanted == 0 {
		return nil
	}
	columns := []column{colRisk}
	if n.product {
		columns = []column{colName, colCategory}
	}
	for _, c := range columns {
		text, err := row.valueText(c)
		if err != nil {
			return err
		}
		v := value{node: n, column: c, text: text}
		if text == "" || v == r.latest[c] {
			continue
		}
		r.latest[c] = v
		if err := r.facts.addValue(v, r.place, number); err != nil {
			return err
		}
	}
	return nil
}
