package state

import (
	"context"
	"time"

	"github.com/featreg/featreg/models"
)

// IsHeld reports whether timed work and notifications wait for an admin after a restore.
func (t *Timetable) IsHeld() bool { return t.Hold != nil }

// RequireNotHeld refuses to start what the hold would only keep waiting.
func (t *Timetable) RequireNotHeld() error {
	if t.IsHeld() {
		return models.Refuse(models.Conflicting,
			"schedules, stages, canaries and notifications are on hold after a restore; an admin must resume them first")
	}
	return nil
}

// servedCanaries are those that routers get. One from a backup may have been aborted since, for harming them.
func (t *Timetable) servedCanaries() []*Canary {
	if t.IsHeld() {
		return nil
	}
	return t.Canaries
}

// HeldSince returns when timed work and notifications were put on hold, or the zero time if they run.
func (r *Replica) HeldSince() time.Time {
	hold := r.view.Load().Hold
	if hold == nil {
		return time.Time{}
	}
	return hold.HeldSince.Time()
}

// logHold says in this replica's log when it finds a hold, and when that ends.
func (r *Replica) logHold(ctx context.Context) {
	var logged time.Time
	for {
		changed := r.Changed()
		since := r.HeldSince()
		switch {
		case since.Equal(logged):
		case since.IsZero():
			r.log.InfoContext(ctx, "timed work and notifications are resumed")
		default:
			r.log.WarnContext(ctx, "timed work and notifications are on hold after a restore; "+
				"an admin resumes them from the banner on any page, or with `featreg hold resume`", "since", since)
		}
		logged = since
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}
