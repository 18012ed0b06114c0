package models_test

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestARepeatingFreezeKeepsItsHoursInItsZone(t *testing.T) {
	at := func(text string) time.Time { return assert.Must(time.Parse("2006-01-02 15:04-07", text))(t).UTC() }
	// In 2030 New York skips 02:00 to 03:00 on 10 March, and repeats 01:00 to 02:00 on 3 November.
	const ny = "America/New_York"
	nightly := models.NewFreeze{From: at("2030-01-01 01:30-05"), Until: at("2030-01-01 02:30-05"), Repeat: models.Daily}
	for _, c := range []struct{ zone, now, from, until string }{
		{zone: "", now: "2030-07-01 00:00-04", from: "2030-07-01 02:30-04", until: "2030-07-01 03:30-04"},
		{zone: ny, now: "2030-07-01 00:00-04", from: "2030-07-01 01:30-04", until: "2030-07-01 02:30-04"},
		{zone: ny, now: "2030-07-01 02:30-04", from: "2030-07-02 01:30-04", until: "2030-07-02 02:30-04"},
		{zone: ny, now: "2030-03-10 00:00-05", from: "2030-03-10 01:30-05", until: "2030-03-10 03:00-04"},
		{zone: ny, now: "2030-11-03 02:15-05", from: "2030-11-03 01:30-04", until: "2030-11-03 02:30-05"},
	} {
		nightly.TimeZone = c.zone
		from, until := nightly.Next(at(c.now))
		assert.True(t, from.Equal(at(c.from)) && until.Equal(at(c.until)), "%+v: got %s to %s", c, from, until)
	}
}
