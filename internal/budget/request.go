package budget

import (
	"context"

	"github.com/featreg/featreg/models"
)

// Request is one request's part of a budget. It is for one goroutine.
type Request struct {
	budget *Budget
	user   string

	// These are what it holds of each pool.
	small, large, streams int64
}

// Request starts the account of a request. All of a user's tokens and sessions have one share, and so
// have all who are not signed in, under the empty name.
func (b *Budget) Request(user string) Request { return Request{budget: b, user: user} }

// Admit waits until there is memory for work that its sender could split, and refuses work that can never fit.
func (r *Request) Admit(ctx context.Context, bytes int64) error {
	if bytes > r.budget.large.share {
		return ErrTooLarge(r.budget.large.share)
	}
	return r.Reserve(ctx, bytes)
}

// AdmitUpload is Admit for files. How much they need is known only once they are read, so a small upload
// starts as small work, and any other reserves the most that one may need. Read the files with [ReadUpload].
func (r *Request) AdmitUpload(ctx context.Context, size int64) error {
	usual := max(minUploadBytes, uploadGrowth*size)
	if usual <= r.budget.small.share {
		return r.Reserve(ctx, usual)
	}
	return r.Admit(ctx, max(r.budget.uploadLimit(), uploadCopies*size))
}

// ErrTooLarge refuses a request that needs more memory than it can be given.
func ErrTooLarge(limit int64) error {
	refusal := models.Refuse(models.TooLarge,
		"this needs more than the %s MiB of memory that one request can have; split it, or give featreg more memory",
		limit>>20)
	return memoryError{refusal: refusal}
}

// memoryError tells a lack of memory from the other refusals of what is too large.
type memoryError struct{ refusal *models.Error }

func (e memoryError) Error() string { return e.refusal.Error() }
func (e memoryError) Unwrap() error { return e.refusal }

// Reserve waits until the request holds that much memory in all, or as much as one request can have.
//
// Two requests that each held part of a pool and waited for more of it could wait for ever. So a request
// that outgrows the small pool moves on to the large one, and one that cannot grow there at once is refused.
func (r *Request) Reserve(ctx context.Context, bytes int64) error {
	small := r.budget.small
	bytes = min(bytes, r.budget.large.share)
	switch {
	case bytes <= r.reserved():
		return nil
	case r.large > 0:
		return r.growLarge(bytes)
	case bytes > small.share:
		return r.awaitLarge(ctx, bytes)
	case r.small > 0:
		return r.growSmall(ctx, bytes)
	default:
		return r.awaitSmall(ctx, bytes)
	}
}

func (r *Request) awaitSmall(ctx context.Context, bytes int64) error {
	if err := r.budget.small.take(ctx, r.user, bytes); err != nil {
		return err
	}
	r.small = bytes
	return nil
}

func (r *Request) growSmall(ctx context.Context, bytes int64) error {
	if err := r.budget.small.takeNow(r.user, bytes-r.small); err != nil {
		return r.awaitLarge(ctx, bytes)
	}
	r.small = bytes
	return nil
}

func (r *Request) awaitLarge(ctx context.Context, bytes int64) error {
	if err := r.budget.large.take(ctx, r.user, bytes); err != nil {
		return err
	}
	r.budget.makeRoom(bytes)
	r.large = bytes
	return nil
}

func (r *Request) growLarge(bytes int64) error {
	more := bytes - r.large
	if err := r.budget.large.takeNow(r.user, more); err != nil {
		return models.Refuse(models.Unavailable, "other large requests are using the memory; try again shortly")
	}
	r.budget.makeRoom(more)
	r.large = bytes
	return nil
}

func (r *Request) reserved() int64 { return max(freeBytes, r.small, r.large) }

// Release gives the reserved memory back.
func (r *Request) Release() {
	r.budget.small.give(r.user, r.small)
	r.budget.large.give(r.user, r.large)
	r.budget.streams.give(r.user, r.streams)
	r.small, r.large, r.streams = 0, 0, 0
}
