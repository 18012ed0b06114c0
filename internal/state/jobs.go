package state

import (
	"context"
	"time"
)

// retryPause keeps a failing job from hammering a database that is trying to start.
const retryPause = 250 * time.Millisecond

// Every does a job now, then at intervals and when woken. It logs when the job starts and stops failing.
func (r *Replica) Every(
	ctx context.Context, interval time.Duration, wake <-chan struct{}, name string, job func(context.Context) error,
) {
	r.atIntervals(ctx, func() time.Duration { return interval }, wake, name, job)
}

// atIntervals is [Replica.Every] for an interval that changes.
func (r *Replica) atIntervals(
	ctx context.Context, interval func() time.Duration, wake <-chan struct{}, name string,
	job func(context.Context) error,
) {
	wasFailing := false
	for {
		err := job(ctx)
		if ctx.Err() != nil {
			return
		}
		failing := err != nil
		if failing && !wasFailing {
			r.log.ErrorContext(ctx, "cannot "+name, "error", err)
		}
		if wasFailing && !failing {
			r.log.InfoContext(ctx, "can "+name+" again")
		}
		wasFailing = failing

		pause := interval()
		if failing {
			pause = max(pause, retryPause)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-time.After(pause):
		}
	}
}
