package models

import (
	"encoding/json"
	"fmt"

	"github.com/featreg/featreg/internal/secrets"
)

// Message is a sentence that can be shown in any language. Its English format is
// also its key in the locale files.
type Message struct {
	format   string
	args     []Message
	verbatim string
}

// Say builds a message. The format must be a string literal, so that the test for
// missing translations finds it, and may use %s and %q. A [Message] or [Ref] among
// the arguments is translated too; anything else is printed as it is.
func Say(format string, args ...any) Message {
	message := Message{format: format, args: make([]Message, len(args))}
	for i, arg := range args {
		switch arg := arg.(type) {
		case Message:
			message.args[i] = arg
		case Ref:
			message.args[i] = arg.Message()
		default:
			message.args[i] = Verbatim(fmt.Sprint(arg))
		}
	}
	return message
}

// Verbatim wraps text that is the same in every language.
func Verbatim(text string) Message { return Message{verbatim: text} }

// Render returns the message with each format replaced by its translation.
func (m Message) Render(translate func(format string) string) string {
	if m.format == "" {
		return m.verbatim
	}
	args := make([]any, len(m.args))
	for i, arg := range m.args {
		args[i] = arg.Render(translate)
	}
	return fmt.Sprintf(translate(m.format), args...)
}

// String returns the message in English.
func (m Message) String() string {
	return m.Render(func(format string) string { return format })
}

// IsZero reports whether there is nothing to say.
func (m Message) IsZero() bool { return m.format == "" && m.verbatim == "" }

// MarshalJSON writes the message in English.
func (m Message) MarshalJSON() ([]byte, error) { return appendQuoted(nil, m.String()), nil }

// UnmarshalJSON reads a message that a server has already put into words.
func (m *Message) UnmarshalJSON(data []byte) error {
	*m = Message{}
	return json.Unmarshal(data, &m.verbatim)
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
	message := Message{format: p.Format, verbatim: p.Text}
	for _, arg := range p.Args {
		message.args = append(message.args, arg.Message())
	}
	return message
}
