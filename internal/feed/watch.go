package feed

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/models"
)

// resume reads the cursor that a router wants to continue from.
func (f *Feed) resume(ctx context.Context, router *Router, after string) (models.Cursor, error) {
	if _, err := f.admit(router); err != nil {
		return models.Cursor{}, err
	}
	if after == "" {
		return models.Cursor{}, models.RefuseField("after",
			"after is required: it is the cursor of a snapshot, or of the last delta")
	}
	cursor, ok := models.ParseCursor(after)
	if !ok || cursor.Sets != router.ReadsSets {
		return models.Cursor{}, errGone()
	}
	if !router.Actor.Stale() {
		f.viewOf(router).recall(ctx, f.replica, cursor.Revision)
	}
	return cursor, nil
}

// Poll answers with all that has changed after a cursor, as soon as anything has, or with
// 204 once wait or ctx is over. It returns an error only before it has written anything.
func (f *Feed) Poll(ctx context.Context, w http.ResponseWriter, router Router, after string, wait time.Duration) error {
	cursor, err := f.resume(ctx, &router, after)
	if err != nil {
		return err
	}
	removeWatcher := f.replica.AddWatcher()
	defer removeWatcher()
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for s := f.stateFor(&router); !s.closed; s = f.stateFor(&router) {
		delta, err := f.next(s, &router, cursor, allTheWay)
		if err != nil {
			return err
		}
		if delta != nil {
			answer(w, stall.ResponseWriter(w), pieces{delta.body})
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		select {
		case <-s.replaced:
		case <-ctx.Done():
		}
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}

// next is deltaFor, for a router whose token may have been revoked while it waited.
func (f *Feed) next(s *served, router *Router, cursor models.Cursor, pace pace) (*frame, error) {
	if err := s.access.Permits(router.Actor); err != nil {
		return nil, err
	}
	return f.deltaFor(s, router, cursor, pace)
}

// Stream sends an event for each release after a cursor. It returns an error only before it
// has written anything.
//
// On HTTP/1 it takes the connection over and returns at once. That frees the server's buffers
// and the handler's deep stack, which are most of what a watcher would cost.
// Such a stream outlives ctx, and ends with [Feed.Run].
func (f *Feed) Stream(ctx context.Context, w http.ResponseWriter, router Router, after string) error {
	cursor, err := f.resume(ctx, &router, after)
	if err != nil {
		return err
	}
	// Find out now whether the cursor is refused, while the refusal can still have its status.
	if _, err := f.next(f.stateFor(&router), &router, cursor, oneRelease); err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Type", "text/event-stream")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Accel-Buffering", "no")       // or nginx holds events back
	header.Set("Transfer-Encoding", "identity") // on HTTP/1 the body then ends by closing, so events need no framing
	w.WriteHeader(http.StatusOK)
	response := http.NewResponseController(w)
	conn, _, err := response.Hijack()
	if err == nil { // it fails on HTTP/2
		out := stall.NewWriter(conn, conn)
		f.streams.serve(conn, func(gone <-chan struct{}) {
			f.stream(gone, &router, cursor, func(event []byte) error {
				_, err := out.Write(event)
				return err
			})
		})
		return nil
	}
	out := stall.ResponseWriter(w)
	f.stream(ctx.Done(), &router, cursor, func(event []byte) error {
		if _, err := out.Write(event); err != nil {
			return err
		}
		return response.Flush()
	})
	return nil
}

const heartbeat = ":\n\n"

// stream sends deltas and heartbeats until the router is gone or refused. After a refusal it sends a comment
// that says why, and the router learns the status when it connects again.
func (f *Feed) stream(gone <-chan struct{}, router *Router, cursor models.Cursor, send func([]byte) error) {
	removeWatcher := f.replica.AddWatcher()
	defer removeWatcher()
	beats := -1 // so that the stream opens with an event or a heartbeat
	for {
		s := f.stateFor(router)
		delta, err := f.next(s, router, cursor, oneRelease)
		if s.closed {
			err = errClosed
		}
		if err != nil {
			_ = send([]byte(": " + err.Error() + "\n\n")) // the stream ends either way
			return
		}
		switch {
		case delta != nil:
			var events []byte
			events, cursor = f.batchFrom(delta, s, router)
			beats = s.beats // an event is a sign of life too
			err = send(events)
		case beats != s.beats:
			beats = s.beats
			err = send([]byte(heartbeat))
		default:
			select {
			case <-s.replaced:
			case <-gone:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// maxBatchBytes fits into a socket's buffer, so a slow router cannot keep a batch in memory.
const maxBatchBytes = 16 << 10

// batchFrom joins an event with the small ones after it, so that a router that is behind costs one write and not one
// a release. It returns the cursor that they lead to.
func (f *Feed) batchFrom(first *frame, s *served, router *Router) (events []byte, to models.Cursor) {
	events = slices.Clip(first.event) // it is shared, so an append must copy it
	to = first.to
	for {
		delta, err := f.deltaFor(s, router, to, oneRelease)
		if err != nil || delta == nil || len(events)+len(delta.event) > maxBatchBytes {
			return events, to // the stream meets an error again at its next turn
		}
		events = append(events, delta.event...)
		to = delta.to
	}
}
