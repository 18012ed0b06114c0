package ui

import (
	"context"
	"hash/crc32"
	"strings"
	"unicode/utf8"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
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

// Icon names the icon that goes with the tone.
func (t Tone) Icon() string {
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

// Icon inlines a file of static/icons. It is decoration: the words beside it carry the meaning.
func Icon(name string) templ.Component { return templ.Raw(static.Icon(name)) }

// Tab is one link of [Tabs].
type Tab struct {
	Label, Path string
	Count       string // shown unless empty
	Current     bool
}

// StatusWords names a change's status, and gives its tone.
func StatusWords(ctx context.Context, status models.Status) (string, Tone) {
	switch status {
	case models.Draft:
		return i18n.T(ctx, "Draft"), Neutral
	case models.InReview:
		return i18n.T(ctx, "In review"), Info
	case models.Approved:
		return i18n.T(ctx, "Approved"), OK
	case models.Published:
		return i18n.T(ctx, "Published"), Done
	case models.Rejected:
		return i18n.T(ctx, "Rejected"), Danger
	default:
		return i18n.T(ctx, "Withdrawn"), Neutral
	}
}

func initial(name string) string {
	first, _ := utf8.DecodeRuneInString(name)
	return strings.ToUpper(string(first))
}

// avatarTone gives a name the same colour on every page.
func avatarTone(name string) Tone {
	tones := [...]Tone{Info, OK, Warn, Done}
	return tones[crc32.ChecksumIEEE([]byte(name))%uint32(len(tones))]
}

// CountIfAny is the Count of a [Tab] that shows no zero.
func CountIfAny(count int) string {
	if count == 0 {
		return ""
	}
	return i18n.Count(count)
}
