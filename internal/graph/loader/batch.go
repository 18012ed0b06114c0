package loader

import (
	"fmt"
	"slices"
)

// batch is one transaction. It has fewer rows than records if some were added up.
type batch struct {
	number  int
	records int64
	rows    []row
}

// eachBatch reads all the files, in order.
func (l *Load) eachBatch(visit func(batch) error) error {
	b := batcher{size: l.options.BatchSize, visit: visit, current: batch{number: 1}}
	for _, path := range l.paths {
		if err := readFile(path, b.add); err != nil {
			return err
		}
	}
	if b.current.records == 0 {
		return nil
	}
	return visit(b.current)
}

func readFile(path string, visit func(row) error) error {
	f, err := openFile(path)
	if err != nil {
		return err
	}
	defer f.close()
	if err := f.eachRow(visit); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// batcher cuts rows into batches. A file may count each action in a row of its own, so neighbouring
// rows with the same two ids are added up by edge, and a batch never ends between them.
type batcher struct {
	size    int
	visit   func(batch) error
	current batch
	// pairStart is where the rows of the latest two ids start in the current batch.
	pairStart int
}

func (b *batcher) add(r row) error {
	if len(b.current.rows) > 0 && !b.current.rows[b.pairStart].hasIDsOf(r.edge) {
		if err := b.startPair(); err != nil {
			return err
		}
	}
	b.current.records++
	pair := b.current.rows[b.pairStart:]
	if at := slices.IndexFunc(pair, func(other row) bool { return other.edge == r.edge }); at >= 0 {
		pair[at].absorb(r)
		return nil
	}
	b.current.rows = append(b.current.rows, r)
	return nil
}

// startPair hands the current batch on first, if it is full.
func (b *batcher) startPair() error {
	if len(b.current.rows) >= b.size {
		if err := b.visit(b.current); err != nil {
			return err
		}
		b.current = batch{number: b.current.number + 1}
	}
	b.pairStart = len(b.current.rows)
	return nil
}
