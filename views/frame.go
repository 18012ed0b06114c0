package views

import (
	"context"
	"net/url"
	"time"

	"github.com/featreg/featreg/models"
)

// Frame is what a page knows about the request that it answers.
type Frame struct {
	Locale *Locale
	// URL is the page's own address, to come back to or to vary.
	URL *url.URL
	// Now is the server's time. Dates are shown and read in its location.
	Now  time.Time
	Site models.Assumptions
	// HasMonitor is set if that page has anything to show.
	HasMonitor bool
	// Held is set while timed work and notifications are on hold after a restore.
	Held bool

	User        *models.User // nil until someone signs in
	CanPropose  bool         // in at least one team
	CanAdmin    bool         // of at least one team
	CanAdminAll bool         // of all teams, and so of people
	CSRFToken   string

	Flash    string
	Draft    *models.Change // the user's latest draft, if any
	Personas []string       // the demo's accounts; nil anywhere else
}

// CSRFField names the form field that carries [Frame.CSRFToken].
const CSRFField = "csrf"

type frameKey struct{}

// WithFrame returns a context to render pages in.
func WithFrame(ctx context.Context, frame *Frame) context.Context {
	return context.WithValue(ctx, frameKey{}, frame)
}

// FrameOf returns the context's frame, or that of an anonymous reader of English.
func FrameOf(ctx context.Context) *Frame {
	if frame, ok := ctx.Value(frameKey{}).(*Frame); ok {
		return frame
	}
	return &Frame{Locale: Locales()[0], URL: &url.URL{Path: HomeURL}, Now: time.Now(), Site: models.DefaultAssumptions()}
}

// otherLocale is the language that the switch offers.
func (f *Frame) otherLocale() *Locale {
	if f.Locale == Locales()[0] {
		return Locales()[1]
	}
	return Locales()[0]
}
