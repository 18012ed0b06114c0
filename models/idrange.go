package models

import (
	"fmt"
	"math"
	"strings"
)

// IDRange is the ids from First to Last, both included. The zero IDRange is none.
type IDRange struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// AllIDs is every id that a new item may have.
func AllIDs() IDRange { return IDRange{First: 1, Last: math.MaxInt64 - 1} }

// ParseIDRange reads a range such as 100000-199999. An empty text is none.
func ParseIDRange(text string) (IDRange, Message) {
	if strings.TrimSpace(text) == "" {
		return IDRange{}, Message{}
	}
	first, last, _ := strings.Cut(strings.NewReplacer("–", "-", "~", "-").Replace(Narrow(text)), "-")
	var ids IDRange
	ids.First, _ = ParseID(first) // what is no number stays 0, and is refused below
	ids.Last, _ = ParseID(last)
	if !ids.IsValid() {
		return IDRange{}, NotAnIDRange(text)
	}
	return ids, Message{}
}

// NotAnIDRange says why a text is no [IDRange].
func NotAnIDRange(text string) Message {
	return Say("%q is not a range of ids; give the first and the last, as in 100000-199999", text)
}

// IsZero reports whether there is no range.
func (r IDRange) IsZero() bool { return r == IDRange{} }

// IsValid reports whether the range holds ids that new items may have, and no others.
func (r IDRange) IsValid() bool {
	return r.First <= r.Last && AllIDs().Has(r.First) && AllIDs().Has(r.Last)
}

// Has reports whether an id is in the range.
func (r IDRange) Has(id int64) bool { return !r.IsZero() && r.First <= id && id <= r.Last }

// Overlaps reports whether an id is in both ranges.
func (r IDRange) Overlaps(other IDRange) bool { return r.Has(other.First) || other.Has(r.First) }

// String writes the range as [ParseIDRange] reads it.
func (r IDRange) String() string {
	if r.IsZero() {
		return ""
	}
	return fmt.Sprintf("%d-%d", r.First, r.Last)
}
