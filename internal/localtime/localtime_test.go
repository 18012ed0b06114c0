package localtime_test

import (
	"errors"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	found, exists := localtime.Zone(name)
	assert.True(t, exists, "there is no zone %s", name)
	return found
}

func TestATypedTimeMustNameOneInstant(t *testing.T) {
	newYork := zone(t, "America/New_York")
	for text, want := range map[string]string{
		"2030-03-10 01:59":          "2030-03-10T06:59:00Z",
		"2030-03-10T03:00":          "2030-03-10T07:00:00Z",
		"2030-11-03 02:00":          "2030-11-03T07:00:00Z",
		"2030-11-03T01:30:00-05:00": "2030-11-03T06:30:00Z",
	} {
		assert.Equal(t, assert.Must(localtime.Parse(text, newYork))(t).UTC().Format(time.RFC3339), want)
	}
	for text, want := range map[string]error{
		"2030-03-10 02:00": localtime.ErrSkipped,
		"2030-11-03 01:00": localtime.ErrRepeated,
		"2030-02-30 09:00": localtime.ErrNotATime,
	} {
		_, err := localtime.Parse(text, newYork)
		assert.True(t, errors.Is(err, want), "%s gives %v, want %v", text, err, want)
	}
}

func TestADayStartsEvenIfItsMidnightIsSkipped(t *testing.T) {
	havana := zone(t, "America/Havana")
	start := localtime.First(time.Date(2024, time.March, 10, 0, 0, 0, 0, time.UTC), havana)
	assert.Equal(t, localtime.Format(start, havana), "2024-03-10 01:00 UTC-04:00")
	repeated := time.Date(2024, time.November, 3, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, localtime.Last(repeated, havana).Sub(localtime.First(repeated, havana)), time.Hour)
}

func TestOnlyTimesInUTCAreRestated(t *testing.T) {
	const text = "until 2030-01-31 23:00 UTC: or 2030-01-31 23:00 UTC+01:00"
	assert.Equal(t, localtime.Restate(text, time.UTC), text)
	assert.Equal(t, localtime.Restate(text, zone(t, "Asia/Kolkata")),
		"until 2030-02-01 04:30 UTC+05:30: or 2030-01-31 23:00 UTC+01:00")
}

func TestAZoneHasOneName(t *testing.T) {
	for _, name := range []string{"", "Local", "Shanghai", "Asia//Shanghai", "Asia"} {
		_, exists := localtime.Zone(name)
		assert.True(t, !exists, "%q is taken for a zone", name)
	}
}
