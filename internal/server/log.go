package server

import (
	"bufio"
	"context"
	"io"
	"log/slog"
	"sync"
	"time"

	"github.com/featreg/featreg/models"
)

const (
	logBufferBytes = 64 << 10
	// logDelay is the most that a line waits, and so what a crash can lose.
	logDelay = 50 * time.Millisecond
)

// NewLogger returns a service's log, and a function to call before the process ends.
// Lines are written in batches, because a write for each would cost more than answering
// a request. Warnings and errors go out at once.
func NewLogger(out io.Writer, asJSON bool, level slog.Level) (log *slog.Logger, flush func()) {
	buffer := &logBuffer{lines: bufio.NewWriterSize(out, logBufferBytes), out: out}
	options := &slog.HandlerOptions{Level: level}
	var format slog.Handler = slog.NewTextHandler(buffer, options)
	if asJSON {
		format = slog.NewJSONHandler(buffer, options)
	}
	return slog.New(logHandler{Handler: format, buffer: buffer}), buffer.flush
}

// logHandler masks the secrets in errors, and adds the request's id to what is logged during one.
type logHandler struct {
	slog.Handler
	buffer *logBuffer
}

func (h logHandler) Handle(ctx context.Context, line slog.Record) error {
	line = withErrorsMasked(line)
	if x, served := ctx.Value(exchangeKey{}).(*exchange); served {
		line.AddAttrs(slog.String("request_id", x.id))
	}
	if line.Level >= slog.LevelWarn {
		defer h.buffer.flush()
	}
	return h.Handler.Handle(ctx, line)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{h.Handler.WithAttrs(attrs), h.buffer}
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{h.Handler.WithGroup(name), h.buffer}
}

// withErrorsMasked is for the errors of databases and other services, which quote what they were sent.
func withErrorsMasked(line slog.Record) slog.Record {
	mayHaveError := false
	for attr := range line.Attrs {
		mayHaveError = mayHaveError || attr.Value.Kind() == slog.KindAny
	}
	if !mayHaveError {
		return line
	}
	masked := slog.NewRecord(line.Time, line.Level, line.Message, line.PC)
	for attr := range line.Attrs {
		if err, isError := attr.Value.Any().(error); isError {
			attr.Value = slog.StringValue(models.MaskText(err.Error()))
		}
		masked.AddAttrs(attr)
	}
	return masked
}

type logBuffer struct {
	mu    sync.Mutex
	lines *bufio.Writer
	out   io.Writer
	due   bool
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(line) > b.lines.Available() {
		b.writeOut() // whole lines only, in case the file has other writers
	}
	if !b.due {
		b.due = true
		time.AfterFunc(logDelay, b.flush)
	}
	return b.lines.Write(line)
}

func (b *logBuffer) flush() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.due = false
	b.writeOut()
}

func (b *logBuffer) writeOut() {
	if b.lines.Flush() != nil {
		b.lines.Reset(b.out) // or a disk that was full once would end the log for good
	}
}
