package models

import (
	"errors"
	"strconv"
)

// Limits on the counts in one report.
const (
	MaxCountedItems  = 50_000 // of each kind
	MaxCountsIDChars = 64
)

// ReadCounts is what a router has read since its last counts. docs/feed.md describes it.
type ReadCounts struct {
	// ID is new for new counts, and the same when they are sent again. Counts without one count each time.
	ID       string       `json:"id,omitempty"`
	Features []ItemCounts `json:"features,omitempty"`
	// Registrations is nil if the router sees no registrations, and empty if it has read none.
	Registrations []ItemCounts `json:"registrations,omitzero"`
	Sets          []ItemCounts `json:"featuresets,omitempty"`
}

// ItemCounts is the reads of one item. Its JSON is a row of numbers, since a report holds thousands.
type ItemCounts struct {
	ID int64
	Outcomes
	// Micros is how long the calls took together. Only a feature's is kept.
	Micros int64
}

// Valid reports whether real reads could have given these counts.
func (c *ItemCounts) Valid() bool {
	return c.Outcomes.Valid() && c.Calls > 0 && c.Micros >= 0 && c.Micros <= MaxCount
}

// Usage returns the counts that a feature's usage keeps.
func (c *ItemCounts) Usage() Counts {
	return Counts{Reads: c.Reads, Misses: c.Misses, Errors: c.Errors, Calls: c.Calls, Micros: c.Micros}
}

func (c *ItemCounts) columns() [8]*int64 {
	return [...]*int64{&c.ID, &c.Reads, &c.Misses, &c.Errors, &c.Unconvertible, &c.Calls, &c.EmptyCalls, &c.Micros}
}

// MarshalJSON writes the row.
func (c ItemCounts) MarshalJSON() ([]byte, error) {
	row := append(make([]byte, 0, 64), '[')
	for _, column := range c.columns() {
		row = append(strconv.AppendInt(row, *column, 10), ',')
	}
	row[len(row)-1] = ']'
	return row, nil
}

var errNoCountsRow = errors.New("a row of counts is eight whole numbers: " +
	"id, reads, misses, errors, unconvertible, calls, empty_calls and micros")

// UnmarshalJSON reads the row by hand, because that is most of what reports cost the registry.
// The decoder has checked that it is JSON.
func (c *ItemCounts) UnmarshalJSON(row []byte) error {
	if len(row) == 0 || row[0] != '[' {
		return errNoCountsRow
	}
	columns := c.columns()
	filled := 0
	start, end := 0, 0 // of the number that is being read
	for at := 1; at < len(row); at++ {
		switch row[at] {
		case ' ', '\t', '\r', '\n':
		case ',', ']':
			number, err := strconv.ParseInt(string(row[start:end]), 10, 64)
			if err != nil || filled == len(columns) {
				return errNoCountsRow
			}
			*columns[filled] = number
			filled++
			start, end = 0, 0
		default:
			if start == 0 {
				start = at
			}
			end = at + 1
		}
	}
	if filled != len(columns) {
		return errNoCountsRow
	}
	return nil
}
