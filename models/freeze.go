package models

import (
	"slices"
	"time"
)

// Repeat says how often a freeze window comes round.
type Repeat string

// The repeats. A day is 24 hours, whatever daylight saving time does.
const (
	Once   Repeat = ""
	Daily  Repeat = "daily"
	Weekly Repeat = "weekly"
)

func (r Repeat) period() time.Duration {
	switch r {
	case Daily:
		return 24 * time.Hour
	case Weekly:
		return 7 * 24 * time.Hour
	}
	return 0
}

// NewFreeze is a time in which only an emergency can change what routers read.
type NewFreeze struct {
	Reason string `json:"reason"`
	// Team is the one whose items are frozen, or "" for all.
	Team   string    `json:"team,omitempty"`
	From   time.Time `json:"from"`
	Until  time.Time `json:"until"`
	Repeat Repeat    `json:"repeat,omitempty"`
}

// Freeze is a window that an admin has set.
type Freeze struct {
	ID int64 `json:"id"`
	NewFreeze
	By string `json:"by"`
}

// Check returns why the window cannot be set now, or nil.
func (f NewFreeze) Check(now time.Time) error {
	if err := CheckField("reason", f.Reason, MaxTitleChars); err != nil {
		return err
	}
	period := f.Repeat.period()
	switch {
	case f.Reason == "":
		return RefuseField("reason", "%s is required", "reason")
	case f.From.Unix() <= 0:
		return RefuseField("from", "%s is required", "from")
	case !f.Until.After(f.From):
		return RefuseField("until", "a freeze window must end after it starts")
	case f.Repeat != Once && period == 0:
		return RefuseField("repeat", "%s must be one of %s", "repeat", "daily, weekly")
	case f.Repeat != Once && f.Until.Sub(f.From) >= period:
		return RefuseField("until", "a window that repeats must end before it starts again")
	case f.Over(now):
		return RefuseField("until", "that window is already over")
	}
	return nil
}

// Over reports whether the window will never hold again.
func (f NewFreeze) Over(now time.Time) bool { return f.Repeat == Once && !now.Before(f.Until) }

// Next returns the occurrence of the window that holds at a time, or else the following one.
func (f NewFreeze) Next(at time.Time) (from, until time.Time) {
	var shift time.Duration
	if period := f.Repeat.period(); period > 0 && !at.Before(f.Until) {
		shift = at.Sub(f.Until).Truncate(period) + period
	}
	return f.From.Add(shift), f.Until.Add(shift)
}

// Holds reports whether the window is in force at a time.
func (f NewFreeze) Holds(at time.Time) bool {
	from, until := f.Next(at)
	return !at.Before(from) && at.Before(until)
}

// Concerns reports whether the window is for any of the teams.
func (f NewFreeze) Concerns(teams []string) bool {
	return f.Team == "" || slices.Contains(teams, f.Team)
}
