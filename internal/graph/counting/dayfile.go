package counting

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/parquet-go/parquet-go"

	"github.com/featreg/featreg/internal/graph/tally"
)

const (
	dayFileName = "counts.parquet"
	ledgerKey   = "featreg.count"
)

// countRow has the parts of an event's key in their order, and then its count. Every Parquet reader knows
// these encodings.
type countRow struct {
	User       string `parquet:"user_id,plain"`
	Action     string `parquet:"action,plain"`
	Target     string `parquet:"target_id,plain"`
	TargetType string `parquet:"target_type,plain"`
	Count      int64  `parquet:"interaction_count,plain"`
}

// earlierDay is a day's file from an earlier count.
type earlierDay struct {
	ledger
	raw  *os.File
	file *parquet.File
}

func openEarlierDay(path string) (*earlierDay, error) {
	raw, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	day := &earlierDay{raw: raw}
	if err := day.readFooter(); err != nil {
		day.close()
		return nil, fmt.Errorf("%s: %w; pass --replace to write over it", path, err)
	}
	return day, nil
}

func (d *earlierDay) readFooter() error {
	info, err := d.raw.Stat()
	if err != nil {
		return err
	}
	d.file, err = parquet.OpenFile(d.raw, info.Size())
	if err != nil {
		return fmt.Errorf("not a Parquet file: %w", err)
	}
	text, ok := d.file.Lookup(ledgerKey)
	if !ok {
		return errors.New("`featreg graph count` did not write it")
	}
	return json.Unmarshal([]byte(text), &d.ledger)
}

func (d *earlierDay) close() { _ = d.raw.Close() } // it was only read

// dayFile is a day's file that is being written.
type dayFile struct {
	raw    *os.File
	writer *parquet.GenericWriter[countRow]
	ledger ledger
	// run is this count's share.
	run ledgerRun
}

func createDayFile(path, zone string, logs []identity) (*dayFile, error) {
	raw, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	writer := parquet.NewGenericWriter[countRow](raw, parquet.Compression(&parquet.Snappy),
		parquet.DataPageVersion(1),
		// Ids come in no order, so their bounds would help no reader.
		parquet.SkipPageBounds("user_id"), parquet.SkipPageBounds("target_id"))
	return &dayFile{raw: raw, writer: writer, ledger: ledger{Zone: zone}, run: ledgerRun{Logs: logs}}, nil
}

// copyRuns takes over the rows of some earlier runs.
func (f *dayFile) copyRuns(earlier *earlierDay, keep []bool) error {
	groups := earlier.file.RowGroups()
	for i, run := range earlier.Runs {
		for rows := int64(0); rows < run.Rows && len(groups) > 0; groups = groups[1:] {
			rows += groups[0].NumRows()
			if !keep[i] {
				continue
			}
			if _, err := f.writer.WriteRowGroup(groups[0]); err != nil {
				return fmt.Errorf("copy the earlier counts: %w", err)
			}
		}
		if keep[i] {
			f.ledger.Runs = append(f.ledger.Runs, run)
		}
	}
	return nil
}

// encode fills a row group with a span's totals. Several can be filled at once.
func encode(group *parquet.ConcurrentRowGroupWriter, totals *tally.Reader, span tally.Span) error {
	const rowsPerWrite = 1024
	writers := group.ColumnWriters()
	columns := make([][]parquet.Value, len(writers))
	last := len(columns) - 1
	flush := func() error {
		if len(columns[last]) == 0 {
			return nil // the library computes a bad pointer from a nil slice
		}
		for i, values := range columns {
			if _, err := writers[i].WriteRowValues(values); err != nil {
				return fmt.Errorf("encode the counts: %w", err)
			}
			columns[i] = values[:0]
		}
		return nil
	}
	err := totals.Each(span, func(_ uint64, key []byte, total tally.Total) error {
		for i := range last {
			var part []byte
			part, key = cutByte(key, keySeparator)
			columns[i] = append(columns[i], parquet.ByteArrayValue(part))
		}
		columns[last] = append(columns[last], parquet.Int64Value(total.Sum))
		if len(columns[last]) < rowsPerWrite {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

func (f *dayFile) commit(group *parquet.ConcurrentRowGroupWriter) error {
	rows, err := group.Commit()
	f.run.Rows += rows
	return err
}

// finish writes the footer, and waits for the disk.
func (f *dayFile) finish() error {
	if len(f.run.Logs) > 0 {
		f.ledger.Runs = append(f.ledger.Runs, f.run)
	}
	text, err := json.Marshal(f.ledger)
	if err != nil {
		return err
	}
	f.writer.SetKeyValueMetadata(ledgerKey, string(text))
	if err := f.writer.Close(); err != nil {
		return err
	}
	if err := f.raw.Sync(); err != nil {
		return err
	}
	return f.raw.Close()
}
