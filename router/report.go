package router

import (
	"crypto/rand"
	"time"

	"github.com/featreg/featreg/models"
)

// Describe adds to a report what the router has, understands and has read since the last one.
func (r *Router) Describe(report *models.RouterReport) {
	r.describeAbilities(report)
	r.takeCounts(report)
}

func (r *Router) describeAbilities(report *models.RouterReport) {
	report.Understands = models.Understood()
	if files, err := r.ClientFiles(); err == nil && len(files) <= models.MaxClientFiles {
		report.ClientFiles = files
	}
}

func (r *Router) takeCounts(report *models.RouterReport) {
	// Registrations come first: a call counts them last, so its features are then in this report or an earlier one.
	counts := &models.ReadCounts{Registrations: r.registrations.take(), Sets: r.sets.take()}
	counts.Features = r.takeFeatures()
	report.Sources = r.takeHealth()
	if rowsIn(counts) > 0 {
		counts.ID = rand.Text()
	}
	report.Counts = counts
}

func rowsIn(counts *models.ReadCounts) int {
	return len(counts.Features) + len(counts.Registrations) + len(counts.Sets)
}

// A router reports after each release, and every 2 s in a canary. Many counts would cost the registry too much then.
const (
	manyRows       = 1000
	manyRowsPeriod = 5 * time.Second
)

// reporter puts the router's counts into one follower's reports, which are made one at a time.
type reporter struct {
	router *Router
	// unsent may not have arrived. It goes again as it is, so that the registry can tell a repeat.
	unsent *models.RouterReport
	// quietUntil is when more counts are due, unless the router leaves the canary that it had.
	quietUntil time.Time
	canary     int64
}

func (r *reporter) describe(report *models.RouterReport) {
	r.router.describeAbilities(report)
	cursor, _ := models.ParseCursor(report.Cursor)
	switch {
	case r.unsent != nil:
		report.Counts, report.Sources = r.unsent.Counts, r.unsent.Sources
	case time.Now().Before(r.quietUntil) && cursor.Canary == r.canary && !report.Stopped:
		report.Counts = &models.ReadCounts{Registrations: []models.ItemCounts{}}
	default:
		r.router.takeCounts(report)
		r.canary = cursor.Canary
		if rowsIn(report.Counts) > manyRows {
			r.quietUntil = time.Now().Add(manyRowsPeriod)
		}
	}
}

// hear takes the result of sending a report. Counts that the registry will never take are dropped.
func (r *reporter) hear(report *models.RouterReport, err error) {
	r.unsent = nil
	code := models.CodeOf(err)
	if err != nil && code != models.Invalid && code != models.TooLarge && report.Counts != nil {
		r.unsent = report
	}
}
