package models

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/internal/secrets"
)

// Message is a sentence that can be shown in any language. Its English format is
// also its key in the locale files.
type Message struct {
	format   string
	args     []Message
	verbatim string
	// hasTimes is set if verbatim may hold times in UTC, which each reader gets in their own zone.
	hasTimes bool
}

// Say builds a message. The format must be a string literal, so that the test for
// missing translations finds it, and may use %s and %q. A [Message], [Ref] or [Role] among
// the arguments is translated too, and a time is shown in the reader's zone. Anything else is printed as it is.
func Say(format string, args ...any) Message {
	message := Message{format: format, args: make([]Message, len(args))}
	for i, arg := range args {
		switch arg := arg.(type) {
		case Message:
			message.args[i] = arg
		case Ref:
			message.args[i] = arg.Message()
		case Role:
			message.args[i] = arg.Label()
		case time.Time:
			message.args[i] = withTimes(localtime.Format(arg, time.UTC))
		default:
			message.args[i] = Verbatim(fmt.Sprint(arg))
		}
	}
	return message
}

// Verbatim wraps text that is the same in every language.
func Verbatim(text string) Message { return Message{verbatim: text} }

// withTimes is [Verbatim] for text that featreg wrote, and that may name times.
func withTimes(text string) Message {
	return Message{verbatim: text, hasTimes: strings.Contains(text, " UTC")}
}

// Render returns the message with each format replaced by its translation, and its times in a zone.
func (m Message) Render(translate func(format string) string, zone *time.Location) string {
	if m.hasTimes {
		return localtime.Restate(m.verbatim, zone)
	}
	if m.format == "" {
		return m.verbatim
	}
	args := make([]any, len(m.args))
	for i, arg := range m.args {
		args[i] = arg.Render(translate, zone)
	}
	return fmt.Sprintf(translate(m.format), args...)
}

// In returns the message in English, with its times in a zone.
func (m Message) In(zone *time.Location) string {
	return m.Render(func(format string) string { return format }, zone)
}

// String returns the message in English, with its times in UTC.
func (m Message) String() string { return m.In(time.UTC) }

// StartsVerbatim reports whether the message, in English, starts with a name or other text that is not featreg's.
func (m Message) StartsVerbatim() bool {
	if strings.HasPrefix(m.format, "%") && len(m.args) > 0 {
		return m.args[0].StartsVerbatim()
	}
	return m.format == ""
}

// IsZero reports whether there is nothing to say.
func (m Message) IsZero() bool { return m.format == "" && m.verbatim == "" }

// MarshalJSON writes the message in English.
func (m Message) MarshalJSON() ([]byte, error) { return appendQuoted(nil, m.String()), nil }

// UnmarshalJSON reads a message that a server has already put into words.
func (m *Message) UnmarshalJSON(data []byte) error {
	var text string
	if err := json.Unmarshal(data, &text); err != nil {
		return err
	}
	*m = withTimes(text)
	return nil
}

// Phrase is a [Message] that can be stored, and still be translated afterwards.
type Phrase struct {
	Format string   `json:"format,omitempty"`
	Args   []Phrase `json:"args,omitempty"`
	Text   string   `json:"text,omitempty"`
}

// maxPhraseChars is more of a comment or an error than any message shows.
const maxPhraseChars = 2000

// Phrase readies the message for a notification: its secrets are masked, and long text is cut.
func (m Message) Phrase() Phrase {
	phrase := Phrase{Format: m.format, Text: Clip(secrets.MaskText(m.verbatim), maxPhraseChars)}
	for _, arg := range m.args {
		phrase.Args = append(phrase.Args, arg.Phrase())
	}
	return phrase
}

// Message is the inverse of [Message.Phrase].
func (p Phrase) Message() Message {
	message := withTimes(p.Text)
	message.format = p.Format
	for _, arg := range p.Args {
		message.args = append(message.args, arg.Message())
	}
	return message
}
