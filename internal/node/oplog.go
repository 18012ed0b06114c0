package node

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/featreg/featreg/internal/node/loki"
	"github.com/featreg/featreg/internal/secrets"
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

// maxErrorChars bounds an error, which may quote a long name from the caller's JSON.
const maxErrorChars = 300

// operation is a request, or a batch from Kafka. The log names no key, since those are personal data.
type operation struct {
	op    string
	start time.Time
	// For a batch: the keys read or written, those that were not found, and the messages skipped.
	keys, notFound, malformed int
	err                       error
}

func (o *operation) status() string {
	if o.err == nil {
		return statusSuccess
	}
	switch status := refusalOf(o.err).Status; {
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

func newOpLog(config Config) (*opLog, error) {
	l := &opLog{
		app:   config.App,
		host:  config.Name,
		log:   config.Log.With("app", config.App, "host", config.Name),
		which: config.RequestLog,
	}
	if config.LokiURL == "" {
		return l, nil
	}
	pusher, err := loki.New[labels, line](config.LokiURL, config.LokiTenant, config.Log)
	if err != nil {
		return nil, err
	}
	l.loki = pusher
	return l, nil
}

func (l *opLog) record(ctx context.Context, finished operation) {
	entry := l.lineOf(finished)
	if l.loki != nil {
		l.loki.Add(entry)
	}
	level := slog.LevelInfo
	if entry.Status == statusError || entry.Malformed > 0 {
		level = slog.LevelWarn
	}
	if level == slog.LevelInfo && !l.wants(entry) {
		return
	}
	if handler := l.log.Handler(); handler.Enabled(ctx, level) {
		_ = handler.Handle(ctx, entry.record(level)) // there is nowhere to report a log's failure
	}
}

// wants reports whether the operator asked for such a line in the process's log.
func (l *opLog) wants(entry line) bool {
	if l.which == server.LogErrors {
		return entry.Error != ""
	}
	return l.which != server.LogNone
}

func (l *opLog) lineOf(finished operation) line {
	end := time.Now()
	entry := line{
		labels:     labels{App: l.app, Host: l.host, Op: finished.op, Status: finished.status()},
		at:         end,
		DurationMS: float64(end.Sub(finished.start).Microseconds()) / 1000,
		Keys:       finished.keys,
		NotFound:   finished.notFound,
		Malformed:  finished.malformed,
	}
	if entry.Status == statusBadRequest || entry.Status == statusError {
		entry.Error = models.Clip(secrets.MaskText(finished.err.Error()), maxErrorChars)
	}
	return entry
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
	text, _ := json.Marshal(l) // strings and finite numbers always encode
	return string(text)
}

func (l line) record(level slog.Level) slog.Record {
	record := slog.NewRecord(l.at, level, "operation", 0)
	record.AddAttrs(slog.String("op", l.Op), slog.String("status", l.Status), slog.Float64("duration_ms", l.DurationMS))
	counts := []slog.Attr{
		slog.Int("keys", l.Keys),
		slog.Int("not_found", l.NotFound),
		slog.Int("malformed", l.Malformed),
	}
	for _, count := range counts {
		if count.Value.Int64() > 0 {
			record.AddAttrs(count)
		}
	}
	if l.Error != "" {
		record.AddAttrs(slog.String("error", l.Error))
	}
	return record
}
