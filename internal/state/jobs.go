package state

import (
	"context"
	"time"
)

// Every does a job now, then at intervals and when woken. It logs when the job starts and stops failing.
func (r *Replica) Every(ctx context.Context, interval time.Duration, wake <-chan struct{}, name string, job func(context.Context) error) {
	for failing := false; ; {
		err := job(ctx)
		pause := interval
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			r.log.ErrorContext(ctx, "cannot "+name, "error", err)
		case err == nil && failing:
			r.log.InfoContext(ctx, "can "+name+" again")
		}
		if failing = err != nil; failing {
			pause = max(interval, retryPause)
		}
		select {
		case <-ctx.Done():
			return
		case <-wake:
		case <-time.After(pause):
		}
	}
}

// retryPause keeps a failing job from hammering a database that is trying to start.
const retryPause = 250 * time.Millisecond
