package node

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/featreg/featreg/internal/node/loki"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
)

// The values of the label op.
const (
	opGet         = "get_feature"
	opPut         = "put_feature"
	opBatchUpdate = "batch_update"
	opGetBatch    = "get_batch"
	opDelete      = "delete_feature"
	opSnapshot    = "snapshot"
)

// The values of the label status.
const (
	statusSuccess    = "success"
	statusNotFound   = "not_found"
	statusBadRequest = "bad_request"
	statusError      = "error"
)

// maxErrorChars bounds an error that quotes a member's name.
const maxErrorChars = 300

// operation is a request, or a batch from Kafka. The log names no key, since those are personal data.
type operation struct {
	op    string
	start time.Time
	// For a batch: the keys read or written, those that were not found, and the messages skipped.
	keys, notFound, malformed int
	err                       error
}

func (o operation) status() string {
	if o.err == nil {
		return statusSuccess
	}
	switch status := refusalOf(o.err).status; {
	case status == http.StatusNotFound:
		return statusNotFound
	case status < http.StatusInternalServerError:
		return statusBadRequest
	}
	return statusError
}

// opLog writes a line for each operation, to the process's log and to Loki.
type opLog struct {
	app, host string
	log       *slog.Logger
	which     server.RequestLog
	loki      *loki.Pusher[labels, line] // nil without one
}

func newOpLog(config Config) (l *opLog, err error) {
	l = &opLog{app: config.App, host: config.Name, log: config.Log.With("app", config.App, "host", config.Name), which: config.RequestLog}
	if config.LokiURL != "" {
		l.loki, err = loki.New[labels, line](config.LokiURL, config.LokiTenant, config.Log)
	}
	return l, err
}

func (l *opLog) record(ctx context.Context, done operation) {
	end := time.Now()
	entry := line{
		labels: labels{l.app, l.host, done.op, done.status()}, at: end,
		DurationMS: float64(end.Sub(done.start).Microseconds()) / 1000,
		Keys:       done.keys, NotFound: done.notFound, Malformed: done.malformed,
	}
	level := slog.LevelInfo
	if entry.Status == statusBadRequest || entry.Status == statusError {
		entry.Error = models.Clip(models.MaskText(done.err.Error()), maxErrorChars)
	}
	if entry.Status == statusError || done.malformed > 0 {
		level = slog.LevelWarn
	}
	if l.loki != nil {
		l.loki.Add(entry)
	}
	wanted := l.which != server.LogNone && (l.which != server.LogErrors || entry.Error != "")
	if handler := l.log.Handler(); (wanted || level == slog.LevelWarn) && handler.Enabled(ctx, level) {
		_ = handler.Handle(ctx, entry.record(level)) // there is nowhere to report a log's failure
	}
}

// labels name a stream in Loki. The duration is not among them: each value would start a stream.
type labels struct {
	App    string `json:"app"`
	Host   string `json:"host"`
	Op     string `json:"op"`
	Status string `json:"status"`
}

func (l labels) Labels() map[string]string {
	return map[string]string{"app": l.App, "host": l.Host, "op": l.Op, "status": l.Status}
}

type line struct {
	labels
	at         time.Time
	DurationMS float64 `json:"duration_ms"`
	Keys       int     `json:"keys,omitempty"`
	NotFound   int     `json:"not_found,omitempty"`
	Malformed  int     `json:"malformed,omitempty"`
	Error      string  `json:"error,omitempty"`
}

func (l line) Stream() labels  { return l.labels }
func (l line) Time() time.Time { return l.at }

func (l line) Line() string {
	text, _ := json.Marshal(l) // strings and finite numbers
	return string(text)
}

func (l line) record(level slog.Level) slog.Record {
	record := slog.NewRecord(l.at, level, "operation", 0)
	record.AddAttrs(slog.String("op", l.Op), slog.String("status", l.Status), slog.Float64("duration_ms", l.DurationMS))
	for _, count := range []slog.Attr{slog.Int("keys", l.Keys), slog.Int("not_found", l.NotFound), slog.Int("malformed", l.Malformed)} {
		if count.Value.Int64() > 0 {
			record.AddAttrs(count)
		}
	}
	if l.Error != "" {
		record.AddAttrs(slog.String("error", l.Error))
	}
	return record
}
