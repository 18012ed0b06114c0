package files

import (
	"encoding/csv"
	"fmt"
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
	header := []string{byteOrderMark + "id", "at", "actor", "address", "action", "subject", "detail"}
	if err := records.Write(header); err != nil {
		return fmt.Errorf("write the audit log's header: %w", err)
	}
	for entry, err := range entries {
		if err != nil {
			return fmt.Errorf("read the audit log: %w", err)
		}
		if err := records.Write(auditRecord(entry)); err != nil {
			return fmt.Errorf("write audit entry %d: %w", entry.ID, err)
		}
	}
	return finishCSV(records)
}

func auditRecord(entry models.AuditEntry) []string {
	record := []string{strconv.FormatInt(entry.ID, 10), entry.At.Format(time.RFC3339Nano)}
	for _, text := range []string{entry.Actor, entry.Address, entry.Action, entry.Subject, entry.Detail} {
		if text != "" && net.ParseIP(text) == nil && needsQuotes(text) {
			text = quoteCell(text)
		}
		record = append(record, text)
	}
	return record
}
