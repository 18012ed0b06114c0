package models

import "time"

const (
	// UsageDays is how many whole days of usage are kept besides today, and how long a feature must go unread.
	UsageDays = 30
	// Limits on one report.
	MaxReportedFeatures = 250_000
	MaxClientFiles      = 5000
	MaxCount            = 1 << 45 // which keeps a day's sum far from overflowing
)

// Counts sums up reads. One read is one feature of one id.
type Counts struct {
	Reads  int64 `json:"reads"`
	Misses int64 `json:"misses"`
	Errors int64 `json:"errors"`
	// Calls is how many batches the reads came in, and Micros how long their source took over them.
	Calls  int64 `json:"calls"`
	Micros int64 `json:"micros"`
}

// Plus returns the sum.
func (c Counts) Plus(other Counts) Counts {
	return Counts{
		Reads:  c.Reads + other.Reads,
		Misses: c.Misses + other.Misses,
		Errors: c.Errors + other.Errors,
		Calls:  c.Calls + other.Calls,
		Micros: c.Micros + other.Micros,
	}
}

// Capped holds each count to [MaxCount]. No real fleet gets there between two saves.
func (c Counts) Capped() Counts {
	return Counts{
		Reads:  min(c.Reads, MaxCount),
		Misses: min(c.Misses, MaxCount),
		Errors: min(c.Errors, MaxCount),
		Calls:  min(c.Calls, MaxCount),
		Micros: min(c.Micros, MaxCount),
	}
}

// FeatureCounts is what a router reports of one feature.
type FeatureCounts struct {
	FeatureID int64 `json:"feature_id"`
	Counts
}

// MissRate is the share of the reads that found no value, from 0 to 1.
func (c Counts) MissRate() float64 { return float64(c.Misses) / float64(max(c.Reads, 1)) }

// ErrorRate is the share that failed.
func (c Counts) ErrorRate() float64 { return float64(c.Errors) / float64(max(c.Reads, 1)) }

// Latency is the mean time that the source took over a batch.
func (c Counts) Latency() time.Duration {
	return time.Duration(c.Micros/max(c.Calls, 1)) * time.Microsecond
}

// Valid reports whether real reads could have given these counts.
func (c Counts) Valid() bool {
	for _, count := range [...]int64{c.Reads, c.Misses, c.Errors, c.Calls, c.Micros} {
		if count < 0 || count > MaxCount {
			return false
		}
	}
	return c.Reads > 0 && c.Misses+c.Errors <= c.Reads
}

// Day counts days from 1970, in UTC.
type Day int

const secondsPerDay = 24 * 60 * 60

// DayOf returns the day of a time.
func DayOf(t time.Time) Day { return Day(t.Unix() / secondsPerDay) }

// Time returns the day's start.
func (d Day) Time() time.Time { return time.Unix(int64(d)*secondsPerDay, 0).UTC() }

// String returns the day's date, as in 2030-01-02.
func (d Day) String() string { return d.Time().Format(time.DateOnly) }

// UsageState says whether a feature is read. Routers that load the tables with SQL report
// nothing, so no state says that it is unused.
type UsageState string

// The states.
const (
	UsageRead UsageState = "read" // within [UsageDays]
	// UsageUnread is for a feature that has existed for [UsageDays], on each of which routers reported.
	UsageUnread  UsageState = "unread"
	UsageUnknown UsageState = "unknown"
)

// Usage is how routers have read one feature.
type Usage struct {
	State UsageState `json:"state"`
	// LastRead is the start of the last day on which it was read.
	LastRead time.Time `json:"last_read,omitzero"`
	Total    Counts    `json:"total"`
	// Days ends with today.
	Days []UsageDay `json:"days"`
}

// UsageDay is one day of a feature's usage.
type UsageDay struct {
	Date string `json:"date"`
	// Reported is false if no router reported that day. Its counts are then unknown, not zero.
	Reported bool `json:"reported"`
	Counts
}
