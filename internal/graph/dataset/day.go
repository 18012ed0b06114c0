package dataset

import (
	"fmt"
	"strings"
	"time"
)

// SecondsPerDay is the length of a day on a clock, whatever its zone does.
const SecondsPerDay = 24 * 60 * 60

// Day is a date, as the number of days since 1970-01-01. The zero Day stands for none.
type Day uint16

// ParseDay reads 2027-01-04 or 20270104. It ignores the midnight that pandas and Spark add to a timestamp's day.
func ParseDay(text string) (Day, error) {
	date, _, _ := strings.Cut(strings.Replace(text, "T", " ", 1), " 00:00:00")
	for _, layout := range []string{"2006-1-2", "20060102"} {
		midnight, err := time.Parse(layout, date)
		if err == nil && 1970 < midnight.Year() && midnight.Year() < 2149 {
			return Day(midnight.Unix() / SecondsPerDay), nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a date such as 2027-01-04", text)
}

func (d Day) String() string { return time.Unix(int64(d)*SecondsPerDay, 0).UTC().Format(time.DateOnly) }

// Folder returns the name of the folder for the day's files.
func (d Day) Folder() string { return "date=" + d.String() }

// MarshalText implements [encoding.TextMarshaler].
func (d Day) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Day) UnmarshalText(text []byte) error {
	day, err := ParseDay(string(text))
	*d = day
	return err
}
