package redisson

import "context"

// Shared returns the context for a read on behalf of a caller. It keeps the caller's deadline from failing the
// others: rueidis would put it on the connection that they share, and on a dial that they wait for. The read has
// the client file's timeout, and the router answers its caller in time without it.
func Shared(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }
