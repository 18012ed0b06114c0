package server

import (
	"context"
	"io"
	"log/slog"

	"github.com/featreg/featreg/internal/secrets"
)

// NewLogger returns a service's log. Each line is written at once, so that a crash loses none.
func NewLogger(out io.Writer, asJSON bool, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if asJSON {
		return slog.New(logHandler{Handler: slog.NewJSONHandler(out, options)})
	}
	return slog.New(logHandler{Handler: slog.NewTextHandler(out, options)})
}

// logHandler masks the secrets in errors, and adds the request's id to what is logged during one.
type logHandler struct{ slog.Handler }

func (h logHandler) Handle(ctx context.Context, line slog.Record) error {
	line = withErrorsMasked(line)
	if x, served := ctx.Value(exchangeKey{}).(*exchange); served {
		line.AddAttrs(slog.String("request_id", x.id))
	}
	return h.Handler.Handle(ctx, line)
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{Handler: h.Handler.WithAttrs(attrs)}
}

func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{Handler: h.Handler.WithGroup(name)}
}

// withErrorsMasked hides secrets in a line's errors. Databases and other services quote what they were sent.
func withErrorsMasked(line slog.Record) slog.Record {
	mayHaveError := false
	for attr := range line.Attrs {
		if attr.Value.Kind() == slog.KindAny {
			mayHaveError = true
		}
	}
	if !mayHaveError {
		return line
	}
	masked := slog.NewRecord(line.Time, line.Level, line.Message, line.PC)
	for attr := range line.Attrs {
		if err, isError := attr.Value.Any().(error); isError {
			attr.Value = slog.StringValue(secrets.MaskText(err.Error()))
		}
		masked.AddAttrs(attr)
	}
	return masked
}
