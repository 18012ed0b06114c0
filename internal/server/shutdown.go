package server

import (
	"context"
	"sync/atomic"
)

// phase tells requests how far a shutdown has come.
type phase struct {
	draining atomic.Bool
	stopping context.Context // it is a signal, not a request's scope
}

type phaseKey struct{}

// UntilShutdown returns a request's context, which now also ends when the server shuts
// down. It is for streams and long polls; other requests are left to finish.
func UntilShutdown(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	phase, served := ctx.Value(phaseKey{}).(*phase)
	if !served {
		return ctx, cancel
	}
	forget := context.AfterFunc(phase.stopping, cancel)
	return ctx, func() {
		forget()
		cancel()
	}
}

func isDraining(ctx context.Context) bool {
	phase, served := ctx.Value(phaseKey{}).(*phase)
	return served && phase.draining.Load()
}
