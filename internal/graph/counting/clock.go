package counting

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	_ "time/tzdata" // a cluster's containers and Windows may have no zones

	"github.com/featreg/featreg/internal/graph/dataset"
)

// ParseZone reads a name such as Asia/Shanghai, or an offset such as +08:00.
func ParseZone(name string) (*time.Location, error) {
	if sample, err := time.Parse("-07:00", name); err == nil {
		_, offset := sample.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name)
	// "Local" would differ between the machines of a cluster.
	if err != nil || name == "" || name == "Local" {
		return nil, fmt.Errorf("%q is not a zone such as Asia/Shanghai, UTC or +08:00", name)
	}
	return zone, nil
}

// earliest is in 2001, when seconds since 1970 reached ten digits. An earlier time is a default or a mistake.
const earliest = 1_000_000_000

// maxAhead allows for a timestamp that names no zone, and is read in another than its own.
const maxAhead = 24 * time.Hour

var (
	errNoTime   = errors.New("is neither RFC 3339 nor seconds or milliseconds since 1970")
	errNoZone   = errors.New("names no zone; say with --log-zone which one it is in")
	errTooEarly = errors.New("is before September 2001")
	errTooLate  = errors.New("is more than a day in the future")
)

// timeLayout is a way to write a time.
type timeLayout struct {
	text    string
	hasZone bool
}

// clock finds the days of timestamps, on one goroutine. Times are seconds since 1970.
type clock struct {
	zone, logZone *time.Location
	latest        int64
	// layouts has the one that last fitted first.
	layouts []timeLayout
	// offset is the zone's from one time until another.
	offset, from, until int64
}

func newClock(options Options) clock {
	c := clock{zone: options.Zone, logZone: options.LogZone, latest: time.Now().Add(maxAhead).Unix()}
	// Only those that start with the year, since 01/02/2027 can be either of two days.
	for _, date := range []string{"2006-1-2", "2006/1/2"} {
		for _, timeOfDay := range []string{"T15:04:05", " 15:04:05", "T15:04", " 15:04"} {
			for _, zone := range []string{"Z07:00", "", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"} {
				c.layouts = append(c.layouts, timeLayout{text: date + timeOfDay + zone, hasZone: zone != ""})
			}
		}
	}
	return c
}

func (c *clock) dayOf(timestamp []byte) (dataset.Day, error) {
	seconds, err := c.parse(timestamp)
	switch {
	case err != nil:
		return 0, err
	case seconds < earliest:
		return 0, errTooEarly
	case seconds > c.latest:
		return 0, errTooLate
	}
	if seconds < c.from || seconds >= c.until {
		c.findOffset(seconds)
	}
	return dataset.Day((seconds + c.offset) / dataset.SecondsPerDay), nil
}

func (c *clock) findOffset(seconds int64) {
	moment := time.Unix(seconds, 0).In(c.zone)
	_, offset := moment.Zone()
	from, until := moment.ZoneBounds()
	c.offset = int64(offset)
	c.from = from.Unix()
	c.until = until.Unix()
	if until.IsZero() {
		c.until = math.MaxInt64
	}
}

func (c *clock) parse(timestamp []byte) (int64, error) {
	const yearDigits = 4
	if len(timestamp) > yearDigits && (timestamp[yearDigits] == '-' || timestamp[yearDigits] == '/') {
		return c.parseText(timestamp)
	}
	return parseNumber(timestamp)
}

// parseNumber tells the unit by the number of digits. Other lengths are refused, as they may be 202701041230.
func parseNumber(timestamp []byte) (int64, error) {
	const digitsOfSeconds = 10
	var seconds int64
	whole := len(timestamp)
	for i, digit := range timestamp {
		if digit == '.' && whole == len(timestamp) {
			whole = i
			continue
		}
		if digit < '0' || digit > '9' {
			return 0, errNoTime
		}
		if i < digitsOfSeconds && i < whole {
			seconds = seconds*10 + int64(digit-'0')
		}
	}
	switch whole {
	case digitsOfSeconds, digitsOfSeconds + 3, digitsOfSeconds + 6, digitsOfSeconds + 9:
		return seconds, nil
	default:
		return 0, errNoTime
	}
}

func (c *clock) parseText(timestamp []byte) (int64, error) {
	// Most logs have RFC 3339, for which this is much faster than a layout.
	var moment time.Time
	if c.layouts[0].hasZone && moment.UnmarshalText(timestamp) == nil {
		return moment.Unix(), nil
	}
	text := strings.ToUpper(string(timestamp))
	for i, layout := range c.layouts {
		zone := time.UTC
		if !layout.hasZone && c.logZone != nil {
			zone = c.logZone
		}
		moment, err := time.ParseInLocation(layout.text, text, zone)
		if err != nil {
			continue
		}
		c.layouts[0], c.layouts[i] = layout, c.layouts[0]
		if !layout.hasZone && c.logZone == nil {
			return 0, errNoZone
		}
		return moment.Unix(), nil
	}
	return 0, errNoTime
}
