package web

import (
	"errors"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

const (
	// chosenZoneCookie holds the time zone that a reader chose on their account's page.
	chosenZoneCookie = "featreg_zone"
	// browserZoneCookie is set by static/js/zone.js.
	browserZoneCookie = "featreg_browser_zone"
)

// readersZone is the one that they chose, or else their browser's, or else the server's.
func (r *request) readersZone() (zone *time.Location, isChosen bool) {
	if chosen, exists := localtime.Zone(r.cookie(chosenZoneCookie)); exists {
		return chosen, true
	}
	if ofBrowser, exists := localtime.Zone(r.cookie(browserZoneCookie)); exists {
		return ofBrowser, false
	}
	return r.server.zone, false
}

func (s *server) chooseZone(r *request) error {
	name := strings.TrimSpace(r.FormValue("zone"))
	_, exists := localtime.Zone(name)
	switch {
	case name == "":
		r.clearCookie(chosenZoneCookie)
	case exists:
		r.setCookie(chosenZoneCookie, name, longCookieLifetime)
	default:
		r.showAt(paths.Account)
		return s.showAccount(r, models.RefuseField("zone", "%q is not a time zone such as Asia/Shanghai", name))
	}
	return r.done(paths.Account, i18n.T(r.ctx, "The time zone is set."))
}

// midnight returns the start, in the reader's zone, of the day in a parameter or of some days after it.
// It is zero if there is none.
func (r *request) midnight(name string, daysLater int) (time.Time, error) {
	text := r.FormValue(name)
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return time.Time{}, models.RefuseField(name, "%q is not a date such as 2026-01-31", text)
	}
	return localtime.First(day.AddDate(0, 0, daysLater), r.frame.Now.Location()), nil
}

// zoneOf returns the zone that a [ui.MomentInput] showed, which may no longer be the reader's.
func (r *request) zoneOf(name string) *time.Location {
	shown := r.FormValue(name + ui.ZoneSuffix)
	if zone, exists := localtime.Zone(shown); exists {
		return zone
	}
	if r.Request().Form.Has(name + ui.ZoneSuffix) {
		return r.server.zone // the only one that can be without a name
	}
	return r.frame.Now.Location()
}

// moment reads a [ui.MomentInput].
func (r *request) moment(name string) (time.Time, error) {
	typed := strings.Replace(r.FormValue(name), "T", " ", 1)
	at, err := localtime.Parse(r.FormValue(name), r.zoneOf(name))
	switch {
	case errors.Is(err, localtime.ErrSkipped):
		return at, models.RefuseField(name, "the clocks skip %s when they go forward; choose another time", typed)
	case errors.Is(err, localtime.ErrRepeated):
		return at, models.RefuseField(name, "the clocks show %s twice when they go back; choose another time", typed)
	case err != nil:
		return at, models.RefuseField(name, "this must be a time such as 2030-01-31 09:00")
	}
	return at, nil
}
