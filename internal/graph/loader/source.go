package loader

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/internal/graph/dataset"
)

// source is a file to load.
type source struct {
	path      string
	partition dataset.Partition
	// day is zero if the folders name none, or if dayFault says why it cannot be read.
	day      dataset.Day
	dayFault error

	// These are set by inspect.
	holds content
	rows  int64
}

// findSources returns the files by day, and those without a day last. Otherwise they keep their order.
func findSources(paths []string) ([]*source, error) {
	files, err := dataset.Find(paths)
	if err != nil {
		return nil, err
	}
	sources := make([]*source, len(files))
	for i, f := range files {
		s := &source{path: f.Path, partition: f.Partition()}
		s.day, s.dayFault = s.partition.Day()
		sources[i] = s
	}
	slices.SortStableFunc(sources, func(a, b *source) int {
		return cmp.Compare(a.day-1, b.day-1) // zero wraps round to the highest day
	})
	return sources, nil
}

// inspect reads the file's footer, and checks its columns.
func (s *source) inspect() error {
	if s.holds != unknownContent {
		return nil
	}
	f, err := openFile(s)
	if err != nil {
		return err
	}
	defer f.close()
	s.holds = f.holds
	s.rows = f.NumRows()
	return nil
}
