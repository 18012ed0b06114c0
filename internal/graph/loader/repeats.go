package loader

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// refuseRepeats reads all the files before anything is written. A load sets counts, so of
// two rows of one edge that are too far apart to be added up, one would be lost.
//
// The edges may not fit in memory. So a first pass finds the hashes that repeat, and a second
// compares only the edges that have those.
func (l *Load) refuseRepeats(ctx context.Context) error {
	seed := maphash.MakeSeed()
	eachEdge := func(visit func(e edge, hash uint64) error) error {
		return l.eachBatch(func(b batch) error {
			for _, r := range b.rows {
				if err := visit(r.edge, maphash.Comparable(seed, r.edge)); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	hashes, err := newHashFiles()
	if err != nil {
		return err
	}
	defer hashes.remove()
	if err := eachEdge(func(_ edge, hash uint64) error { return hashes.add(hash) }); err != nil {
		return err
	}
	repeated, err := hashes.repeated()
	if err != nil || len(repeated) == 0 {
		return err
	}
	seen := map[edge]bool{}
	return eachEdge(func(e edge, hash uint64) error {
		if seen[e] {
			return fmt.Errorf("the user %q and the target %q stand in rows that are apart; "+
				"sort the files by %s and %s, or add those rows up",
				e.user.id, e.target.id, colUser, colTarget)
		}
		if repeated[hash] {
			seen[e] = true
		}
		return nil
	})
}

const (
	hashFileCount = 128
	// enoughRepeats is far more hashes than collide by chance, so that a true repeat is among them.
	enoughRepeats = 1000
)

// hashFiles keeps hashes on disk, in parts that each fit in memory.
type hashFiles struct {
	dir   string
	files []*os.File
	parts []*bufio.Writer
}

func newHashFiles() (*hashFiles, error) {
	dir, err := os.MkdirTemp("", "featreg-graph-")
	if err != nil {
		return nil, fmt.Errorf("create a temporary folder: %w", err)
	}
	h := &hashFiles{dir: dir}
	for part := range hashFileCount {
		file, err := os.Create(filepath.Join(dir, strconv.Itoa(part)))
		if err != nil {
			h.remove()
			return nil, fmt.Errorf("create a temporary file: %w", err)
		}
		h.files = append(h.files, file)
		h.parts = append(h.parts, bufio.NewWriter(file))
	}
	return h, nil
}

func (h *hashFiles) add(hash uint64) error {
	part := h.parts[hash%hashFileCount]
	_, err := part.Write(binary.LittleEndian.AppendUint64(part.AvailableBuffer(), hash))
	return err
}

// repeated returns some of the hashes that were added twice, if there are any.
func (h *hashFiles) repeated() (map[uint64]bool, error) {
	found := map[uint64]bool{}
	for i, part := range h.parts {
		if err := part.Flush(); err != nil {
			return nil, fmt.Errorf("write a temporary file: %w", err)
		}
		data, err := os.ReadFile(h.files[i].Name())
		if err != nil {
			return nil, fmt.Errorf("read a temporary file: %w", err)
		}
		var hashes []uint64
		for hash := range slices.Chunk(data, 8) {
			hashes = append(hashes, binary.LittleEndian.Uint64(hash))
		}
		slices.Sort(hashes)
		for i := 1; i < len(hashes) && len(found) < enoughRepeats; i++ {
			if hashes[i] == hashes[i-1] {
				found[hashes[i]] = true
			}
		}
	}
	return found, nil
}

func (h *hashFiles) remove() {
	for _, file := range h.files {
		_ = file.Close() // it is about to be deleted
	}
	_ = os.RemoveAll(h.dir) // what is left is in the temporary folder
}
