package models

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// Limits on loaders' reports.
const (
	maxBatchReportBytes = 256 << 10
	MaxDistributions    = 100
	maxBatchMillis      = float64(24 * time.Hour / time.Millisecond)
)

// BatchReport is what a graph loader says of one batch. Only the first three fields are required.
type BatchReport struct {
	// BatchID is a string or a number.
	BatchID JSON    `json:"batch_id"`
	Records int64   `json:"records_ingested"`
	Millis  float64 `json:"duration_ms"`
	// LoadID groups the batches whose distributions add up. It defaults to the date of At, in UTC.
	LoadID string `json:"load_id,omitempty"`
	// At is when the batch ended. It defaults to when the report is taken from the queue.
	At            time.Time            `json:"at,omitzero"`
	Distributions map[string]Histogram `json:"distributions,omitempty"`
}

// ParseBatchReport reads a message from the queue. It ignores keys that it does not know.
func ParseBatchReport(body []byte, now time.Time) (BatchReport, error) {
	report := BatchReport{Records: -1, Millis: -1} // so that check notices a key that is left out
	if len(body) > maxBatchReportBytes {
		return report, fmt.Errorf("it takes %d bytes, and the limit is %d", len(body), maxBatchReportBytes)
	}
	if err := json.Unmarshal(body, &report); err != nil {
		return report, err
	}
	if report.At.IsZero() || report.At.After(now) {
		report.At = now
	}
	report.At = report.At.UTC()
	if report.LoadID == "" {
		report.LoadID = DayOf(report.At).String()
	}
	return report, report.check()
}

func (r BatchReport) check() error {
	switch {
	case r.BatchID.Text() == "", r.Records < 0, r.Millis < 0:
		return errors.New("it needs batch_id, records_ingested and duration_ms, and none can be negative")
	case r.Records > MaxCount, r.Millis > maxBatchMillis, len(r.Distributions) > MaxDistributions:
		return errors.New("its records, duration or distributions are past the limit")
	case !isPlainName(r.LoadID):
		return fmt.Errorf("load_id must be up to %d letters, digits and . _ - : @", MaxRouterNameChars)
	}
	for name, histogram := range r.Distributions {
		if !isPlainName(name) || !histogram.valid() {
			return fmt.Errorf(
				"the distribution %q needs a plain name, 1 to %d rising bounds, and one count more than bounds",
				Clip(name, MaxRouterNameChars), maxHistogramBounds)
		}
	}
	return nil
}

// Took is the batch's duration.
func (r BatchReport) Took() time.Duration { return time.Duration(r.Millis * float64(time.Millisecond)) }
