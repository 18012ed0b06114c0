package views

import (
	"context"
	"hash/crc32"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/static"
)

// Tone is the colour of a badge, a notice or an icon. It is also a CSS class.
type Tone string

// The tones.
const (
	Neutral Tone = "neutral"
	Info    Tone = "info"
	OK      Tone = "ok"
	Warn    Tone = "warn"
	Danger  Tone = "danger"
	Done    Tone = "done"
)

func (t Tone) icon() string {
	switch t {
	case OK:
		return "ok"
	case Warn:
		return "warning"
	case Danger:
		return "error"
	default:
		return "info"
	}
}

// ToneOf is the tone of the worst of some problems.
func ToneOf(problems ...models.Problem) Tone {
	switch {
	case models.HasError(problems):
		return Danger
	case len(problems) > 0:
		return Warn
	}
	return OK
}

// Icon inlines a file of static/icons. It is decoration: the words beside it carry the meaning.
func Icon(name string) templ.Component { return templ.Raw(static.Icon(name)) }

// Tab is one link of [Tabs].
type Tab struct {
	Label, URL string
	Count      string // shown unless empty
	Current    bool
}

// StatusWords names a change's status, and gives its tone.
func StatusWords(ctx context.Context, status models.Status) (string, Tone) {
	switch status {
	case models.Draft:
		return T(ctx, "status.draft"), Neutral
	case models.InReview:
		return T(ctx, "status.in_review"), Info
	case models.Approved:
		return T(ctx, "status.approved"), OK
	case models.Published:
		return T(ctx, "status.published"), Done
	case models.Rejected:
		return T(ctx, "status.rejected"), Danger
	default:
		return T(ctx, "status.withdrawn"), Neutral
	}
}

// Names joins names as the language does.
func Names(ctx context.Context, names []string) string {
	return strings.Join(names, T(ctx, "common.separator"))
}

func initial(name string) string {
	first, _ := utf8.DecodeRuneInString(name)
	return strings.ToUpper(string(first))
}

func avatarTone(name string) Tone {
	tones := [...]Tone{Info, OK, Warn, Done}
	return tones[crc32.ChecksumIEEE([]byte(name))%uint32(len(tones))]
}

const day = 24 * time.Hour

// relativeTime says how long ago something was. Past a month, or in the future, the date says more.
func relativeTime(ctx context.Context, at time.Time) string {
	now := FrameOf(ctx).Now
	switch age := now.Sub(at); {
	case age < -time.Minute || age >= 30*day:
		return at.In(now.Location()).Format(time.DateOnly)
	case age < time.Minute:
		return T(ctx, "time.now")
	case age < time.Hour:
		return N(ctx, "time.minutes", int(age/time.Minute))
	case age < day:
		return N(ctx, "time.hours", int(age/time.Hour))
	default:
		return N(ctx, "time.days", int(age/day))
	}
}

// problemsShown bounds a list of problems, which a large change may have by the thousand.
const problemsShown = 50
