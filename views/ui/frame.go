package ui

import (
	"context"
	"net/url"
	"time"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
)

// Frame is what a page knows about the request that it answers.
type Frame struct {
	Locale *i18n.Locale
	// BasePath is the path under which a reverse proxy shows featreg, such as "/featreg", or "".
	BasePath string
	// URL is the page's own address, without BasePath.
	URL *url.URL
	// FollowsBrowser is set if the reader has chosen no time zone, and so gets their browser's once that is known.
	FollowsBrowser bool
	// Now is in the reader's time zone. Times and dates are shown and read in its location.
	Now  time.Time
	Site models.Assumptions
	// ColumnName names a registration in a feature set's diff, which has only its id.
	ColumnName func(id int64) (name string, isPublished bool)
	// HasMonitor is set if the Monitor page has anything to show.
	HasMonitor bool
	// Held is set while timed work and notifications are on hold after a restore.
	Held bool

	User        *models.User // nil until someone signs in
	CanRead     bool
	CanPropose  bool // in at least one team
	CanAdmin    bool // of at least one team
	CanAdminAll bool // of all teams, and so of people
	CSRFToken   string
	// ProposesIn reports whether they may propose changes to a team's items. Views ask [MayEdit].
	ProposesIn func(team string) bool
	// Admins are a few people who can give a role. They are listed only for someone who cannot read.
	Admins []models.User

	Flash    string         // says, once, what the last form did
	Draft    *models.Change // the user's latest draft, if any
	Personas []string       // the demo's accounts; nil anywhere else

	// Outcome is what became of the form that led here, if one did.
	Outcome Outcome
	// AnswersForm is set if the page is the answer to a posted form, and can be had again from URL.
	AnswersForm bool
	// Moved is how the state that a refused form showed differs from the present one. [Refusal] shows it.
	Moved []MovedField
	// Back is the page from which a failed request came, or "".
	Back string
}

// MovedField is a field that has changed since a form showed it, in the reader's language.
type MovedField struct{ Label, Shown, Now string }

// Outcome tells static/js/keep.js whether the typing of the last form is still needed.
type Outcome string

// The outcomes.
const (
	Accepted Outcome = "accepted"
	Refused  Outcome = "refused"
)

// CSRFField names the form field that carries [Frame.CSRFToken].
const CSRFField = "csrf"

type frameKey struct{}

// WithFrame returns a context to render pages in, in the frame's language and time zone.
func WithFrame(ctx context.Context, frame *Frame) context.Context {
	ctx = i18n.WithZone(i18n.WithLocale(ctx, frame.Locale), frame.Now.Location())
	return context.WithValue(ctx, frameKey{}, frame)
}

// FrameOf returns the context's frame, or that of an anonymous reader of English.
func FrameOf(ctx context.Context) *Frame {
	if frame, ok := ctx.Value(frameKey{}).(*Frame); ok {
		return frame
	}
	return &Frame{
		Locale: i18n.English(),
		URL:    &url.URL{Path: paths.Home},
		Now:    time.Now(),
		Site:   models.DefaultAssumptions(),
	}
}

// otherLocale is the language that the switch offers.
func (f *Frame) otherLocale() *i18n.Locale {
	if f.Locale == i18n.English() {
		return i18n.Chinese()
	}
	return i18n.English()
}

// Href turns one of featreg's paths into the address that the browser needs, by adding [Frame.BasePath].
// Every href, src and action goes through it, in the attribute itself. All other code passes paths.
func Href(ctx context.Context, path string) string { return FrameOf(ctx).BasePath + path }

// Here is the current page's path and query, with parameters set as by [paths.With].
func Here(ctx context.Context, pairs ...string) string {
	return paths.With(FrameOf(ctx).URL.RequestURI(), pairs...)
}

// Param returns a parameter of the current page's address.
func Param(ctx context.Context, name string) string { return FrameOf(ctx).URL.Query().Get(name) }
