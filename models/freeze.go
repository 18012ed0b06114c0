package models

import (
	"slices"
	"time"

	"github.com/featreg/featreg/internal/localtime"
)

// Repeat says how often a freeze window comes round.
type Repeat string

// The repeats.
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
	// TimeZone, such as "Asia/Shanghai", is the one by whose clocks the window repeats, so that it keeps its hours
	// when daylight saving starts and ends. Without one, a day is always 24 hours.
	TimeZone string `json:"time_zone,omitempty"`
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
	if _, exists := localtime.Zone(f.TimeZone); !exists && f.TimeZone != "" {
		return RefuseField("time_zone", "%q is not a time zone such as Asia/Shanghai", f.TimeZone)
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
	period := f.Repeat.period()
	if period == 0 || at.Before(f.Until) {
		return f.From, f.Until
	}
	zone, exists := localtime.Zone(f.TimeZone)
	if !exists {
		zone = time.UTC
	}
	wallFrom, wallUntil := localtime.Wall(f.From, zone), localtime.Wall(f.Until, zone)
	// It starts a period early, since the clocks may have changed since the first occurrence.
	for shift := max(at.Sub(f.Until).Truncate(period), period); ; shift += period {
		until = localtime.Last(wallUntil.Add(shift), zone)
		if at.Before(until) {
			return localtime.First(wallFrom.Add(shift), zone), until
		}
	}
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
