package files

import (
	"encoding/csv"
	"io"
	"iter"
	"net"
	"strconv"
	"time"

	"github.com/featreg/featreg/models"
)

// WriteAudit writes audit entries as CSV. As in an export, a cell that a spreadsheet
// would run or alter is written as a JSON string.
func WriteAudit(out io.Writer, entries iter.Seq2[models.AuditEntry, error]) error {
	records := csv.NewWriter(out)
	_ = records.Write([]string{"\ufeffid", "at", "actor", "address", "action", "subject", "detail"}) // it only fills the buffer
	for entry, err := range entries {
		if err != nil {
			return err
		}
		record := []string{strconv.FormatInt(entry.ID, 10), entry.At.Format(time.RFC3339Nano)}
		for _, text := range []string{entry.Actor, entry.Address, entry.Action, entry.Subject, entry.Detail} {
			if text != "" && net.ParseIP(text) == nil && needsQuotes(text) {
				text = quoteCell(text)
			}
			record = append(record, text)
		}
		if err := records.Write(record); err != nil {
			return err
		}
	}
	records.Flush()
	return records.Error()
}
