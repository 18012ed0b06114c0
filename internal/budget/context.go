package budget

import (
	"context"
	"errors"
	"math"
)

type requestKey struct{}

// With returns a context through which use cases reach the request's account.
func With(ctx context.Context, r *Request) context.Context {
	return context.WithValue(ctx, requestKey{}, r)
}

// Reserve is [Request.Reserve] for the request that ctx belongs to, if any. It may wait for another
// request's write, so it must not be called with a lock held or in a transaction.
func Reserve(ctx context.Context, bytes int64) error {
	r, found := ctx.Value(requestKey{}).(*Request)
	if !found {
		return nil
	}
	return r.Reserve(ctx, bytes)
}

// Reserved returns how much memory the request that ctx belongs to holds. Other work has no limit.
func Reserved(ctx context.Context) int64 {
	r, found := ctx.Value(requestKey{}).(*Request)
	if !found {
		return math.MaxInt64
	}
	return r.reserved()
}

// ReserveBuffer is for memory that the request holds while it sends, and so for as long as its reader likes.
// Nobody queues for such memory: a request that finds none is refused.
func ReserveBuffer(ctx context.Context, bytes int64) error {
	r, found := ctx.Value(requestKey{}).(*Request)
	if !found {
		return nil
	}
	bytes = min(bytes, r.budget.streams.share)
	if err := takeForTransfer(r.budget.streams, r.user, bytes); err != nil {
		return err
	}
	r.streams += bytes
	return nil
}

// ReadUpload calls read with the memory that the request holds. A small file can unpack to a large one, so if read
// fails with [ErrTooLarge], ReadUpload waits for the most that an upload can have, and calls read again.
func ReadUpload[T any](ctx context.Context, read func(memory int64) (T, error)) (T, error) {
	result, err := read(Reserved(ctx))
	if _, lacksMemory := errors.AsType[memoryError](err); !lacksMemory {
		return result, err
	}
	r, found := ctx.Value(requestKey{}).(*Request)
	if !found || r.reserved() >= r.budget.uploadLimit() {
		return result, err
	}
	if err := r.Reserve(ctx, r.budget.uploadLimit()); err != nil {
		return result, err
	}
	return read(r.reserved())
}
