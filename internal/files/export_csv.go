package files

import (
	"encoding/csv"
	"fmt"
	"io"
)

func (x *export) writeCSV(out io.Writer) error {
	g := x.itemGrid(x.kinds)
	if x.options.Sheet {
		g = x.featureGrid()
	}
	// Without the mark, Excel reads UTF-8 in the system's code page.
	if _, err := io.WriteString(out, byteOrderMark); err != nil {
		return fmt.Errorf("start the CSV: %w", err)
	}
	records := csv.NewWriter(out)
	header := x.header(g)
	if err := records.Write(header); err != nil {
		return fmt.Errorf("write the header: %w", err)
	}
	record := make([]string, len(header)) // with a blank cell under the note
	for ref, cells := range g.rows {
		copy(record, cells)
		if err := records.Write(record); err != nil {
			return fmt.Errorf("write %s: %w", ref.Message(), err)
		}
	}
	return finishCSV(records)
}

func finishCSV(records *csv.Writer) error {
	records.Flush()
	if err := records.Error(); err != nil {
		return fmt.Errorf("finish the CSV: %w", err)
	}
	return nil
}
