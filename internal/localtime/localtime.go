// Package localtime reads and writes times as the clocks of some zone show them. It is the one place that deals
// with daylight saving, which skips some of those times and repeats others.
package localtime

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
)

const (
	// layout is that of a time in a sentence. An offset from UTC follows, unless it is zero.
	layout = "2006-01-02 15:04 UTC"
	day    = 24 * time.Hour
)

// Format writes a time for people: "2030-01-31 09:00 UTC+08:00", or "2030-01-31 01:00 UTC".
func Format(at time.Time, zone *time.Location) string {
	return at.In(zone).Format(layout) + strings.TrimPrefix(at.In(zone).Format("Z07:00"), "Z")
}

var timeInUTC = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d UTC[-+]?`)

// Restate rewrites for a zone the times in a text that [Format] wrote for UTC.
func Restate(text string, zone *time.Location) string {
	return timeInUTC.ReplaceAllStringFunc(text, func(written string) string {
		at, err := time.Parse(layout, written)
		if err != nil {
			return written // it has an offset, or is no time at all
		}
		return Format(at, zone)
	})
}

// The ways in which a typed time fails to name one instant.
var (
	ErrNotATime = errors.New("it is not a time")
	ErrSkipped  = errors.New("the clocks skip it")
	ErrRepeated = errors.New("the clocks show it twice")
)

// Parse reads "2030-01-31 09:00" or "2030-01-31T09:00" by the clocks of a zone, or any time in RFC 3339.
func Parse(text string, zone *time.Location) (time.Time, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return at, nil
	}
	wall, err := time.Parse("2006-01-02T15:04", strings.Replace(text, " ", "T", 1))
	if err != nil {
		return time.Time{}, ErrNotATime
	}
	switch found := instants(wall, zone); len(found) {
	case 0:
		return time.Time{}, ErrSkipped
	case 1:
		return found[0], nil
	default:
		return time.Time{}, ErrRepeated
	}
}

// Wall returns what the clocks of a zone show at an instant, as a time in UTC, where every day has 24 hours.
func Wall(at time.Time, zone *time.Location) time.Time { return at.UTC().Add(offsetAt(at, zone)) }

// First returns when the clocks of a zone first show a [Wall] time, or else when they jump over it.
func First(wall time.Time, zone *time.Location) time.Time {
	if found := instants(wall, zone); len(found) > 0 {
		return found[0]
	}
	afterJump := wall.Add(-offsetAt(wall.Add(-day), zone))
	jump, _ := afterJump.In(zone).ZoneBounds()
	return jump.UTC()
}

// Last is [First], except that it takes the second time at which the clocks show a time that they repeat.
func Last(wall time.Time, zone *time.Location) time.Time {
	if found := instants(wall, zone); len(found) > 1 {
		return found[1]
	}
	return First(wall, zone)
}

// instants lists, in order, when the clocks of a zone show a [Wall] time: once, twice or never.
func instants(wall time.Time, zone *time.Location) []time.Time {
	offsets := []time.Duration{offsetAt(wall.Add(-day), zone), offsetAt(wall.Add(day), zone)}
	var found []time.Time
	for _, offset := range slices.Compact(offsets) {
		if at := wall.Add(-offset); offsetAt(at, zone) == offset {
			found = append(found, at)
		}
	}
	return found
}

func offsetAt(at time.Time, zone *time.Location) time.Duration {
	_, seconds := at.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}
