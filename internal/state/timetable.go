package state

import (
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Timetable is what the state's TimetableStamp stands for: the canaries, schedules, freeze
// windows and hold. It is in every view, so the feed and the clock need no query for it.
type Timetable struct {
	Rollouts []*Rollout // oldest first
	Canaries []*Canary  // the running ones, oldest first
	Freezes  []models.Freeze
	Hold     *store.Hold // nil unless a restore has put timed work and notifications on hold
}

// Rollout is a canary or a schedule with its change. It is shared, and never modified.
type Rollout struct {
	store.Rollout
	Change  *store.Change
	Earlier EarlierStages
}

// IsActive reports whether the rollout, which may be nil, is of that kind and has not been halted.
func (ro *Rollout) IsActive(kind models.RolloutKind) bool {
	return ro != nil && ro.Kind == kind && ro.State == models.RolloutActive
}

// HasRouters reports whether some routers get the change ahead of the tables. They do in a canary, and
// in the schedule of a later stage of a promoted one.
func (ro *Rollout) HasRouters() bool {
	return ro != nil && ro.State == models.RolloutActive && !ro.Audience.IsEmpty()
}

// DescribeRollout returns a rollout as users see it.
func (t *Timetable) DescribeRollout(ro *Rollout) models.Rollout {
	return models.Rollout{
		ChangeID: ro.ChangeID, Title: ro.Change.Title, Kind: ro.Kind, State: ro.State, By: ro.StartedBy,
		StartedAt: ro.StartedAt.Time(), DueAt: ro.DueAt.Time(), Staged: ro.Staged, Audience: ro.Audience,
		PromoteAfterSeconds: ro.PromoteAfterSeconds, Reason: ro.Reason.Message(),
		Held: t.IsHeld() && ro.State == models.RolloutActive,
	}
}

func (r *Replica) loadTimetable(tx *gorm.DB) (t Timetable, err error) {
	records, changes, err := store.Rollouts(tx)
	if err != nil {
		return t, err
	}
	c := Call{r: r, DB: tx}
	for _, record := range records {
		ro := &Rollout{Rollout: record, Change: changes[record.ChangeID]}
		if ro.Change == nil {
			return t, errIncomplete
		}
		if ro.Earlier, err = c.loadEarlierStages(ro.Change); err != nil {
			return t, err
		}
		t.Rollouts = append(t.Rollouts, ro)
		if ro.HasRouters() {
			edits, err := c.EditsOf(ro.Change)
			if err != nil {
				return t, err
			}
			t.Canaries = append(t.Canaries, newCanary(ro, edits))
		}
	}
	if t.Hold, err = store.FindHold(tx); err != nil {
		return t, err
	}
	t.Freezes, err = store.Freezes(tx)
	return t, err
}

// RolloutOf returns a change's rollout, or nil.
func (t *Timetable) RolloutOf(change int64) *Rollout {
	if at := slices.IndexFunc(t.Rollouts, func(ro *Rollout) bool { return ro.ChangeID == change }); at >= 0 {
		return t.Rollouts[at]
	}
	return nil
}

// RunningCanary returns a change's rollout if some routers get the change through it, or else nil.
func (t *Timetable) RunningCanary(change int64) *Rollout {
	if ro := t.RolloutOf(change); ro.HasRouters() {
		return ro
	}
	return nil
}
