package state

import (
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Timetable is what the state's TimetableStamp stands for: the canaries, schedules, freeze
// windows and hold. It is in every view, so the feed and timed work need no query for it.
type Timetable struct {
	Rollouts []*Rollout // oldest first
	Canaries []*Canary  // the running ones, oldest first
	Freezes  []models.Freeze
	Hold     *store.Hold // nil unless a restore has put timed work and notifications on hold
	// HasReplayers is set once any router has waited for a replay. Until then, no write has to look for one.
	HasReplayers bool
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
		ChangeID:            ro.ChangeID,
		Title:               ro.Change.Title,
		Kind:                ro.Kind,
		State:               ro.State,
		By:                  ro.StartedBy,
		StartedAt:           ro.StartedAt.Time(),
		DueAt:               ro.DueAt.Time(),
		Staged:              ro.Staged,
		LaterStage:          ro.Earlier.First != ro.ChangeID,
		Audience:            ro.Audience,
		PromoteAfterSeconds: ro.PromoteAfterSeconds,
		Reason:              ro.Reason.Message(),
		Held:                t.IsHeld() && ro.State == models.RolloutActive,
	}
}

// loadTimetable reads the timetable as a transaction sees it.
func (r *Replica) loadTimetable(tx *gorm.DB) (Timetable, error) {
	call := Call{r: r, DB: tx} // it has no view, since the timetable is a part of the one being made
	rollouts, err := call.loadRollouts()
	if err != nil {
		return Timetable{}, err
	}
	canaries, err := call.loadCanaries(rollouts)
	if err != nil {
		return Timetable{}, err
	}
	hold, err := store.FindHold(tx)
	if err != nil {
		return Timetable{}, err
	}
	freezes, err := store.Freezes(tx)
	if err != nil {
		return Timetable{}, err
	}
	hasReplayers, err := store.HasReplayers(tx)
	if err != nil {
		return Timetable{}, err
	}
	return Timetable{
		Rollouts: rollouts, Canaries: canaries, Freezes: freezes, Hold: hold, HasReplayers: hasReplayers,
	}, nil
}

func (c *Call) loadRollouts() ([]*Rollout, error) {
	records, changes, err := store.Rollouts(c.DB)
	if err != nil {
		return nil, err
	}
	var rollouts []*Rollout
	for _, record := range records {
		change := changes[record.ChangeID]
		if change == nil {
			return nil, errIncomplete
		}
		earlier, err := c.loadEarlierStages(change)
		if err != nil {
			return nil, err
		}
		rollouts = append(rollouts, &Rollout{Rollout: record, Change: change, Earlier: earlier})
	}
	return rollouts, nil
}

// loadCanaries returns a canary for each of the rollouts that has routers.
func (c *Call) loadCanaries(rollouts []*Rollout) ([]*Canary, error) {
	var canaries []*Canary
	for _, ro := range rollouts {
		if !ro.HasRouters() {
			continue
		}
		edits, err := c.EditsOf(ro.Change)
		if err != nil {
			return nil, err
		}
		canaries = append(canaries, newCanary(ro, edits))
	}
	return canaries, nil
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
