package i18n

import (
	"context"
	"strings"

	"github.com/featreg/featreg/models"
)

// T translates English words, which must be a string literal so that the test finds them.
// The arguments are as for [models.Say].
func T(ctx context.Context, format string, args ...any) string {
	if len(args) == 0 {
		return localeOf(ctx).format(format)
	}
	return Translate(ctx, models.Say(format, args...))
}

// N is [T] for words that depend on a count, which is also their first argument.
// Chinese has one form for any count, and its key is the plural.
func N(ctx context.Context, count int, singular, plural string, args ...any) string {
	format := plural
	if count == 1 && localeOf(ctx) == English() {
		format = singular
	}
	return T(ctx, format, append([]any{Count(count)}, args...)...)
}

// Word is [T] for an English word whose translation depends on its sense, such as "From" for a date or for an
// e-mail. Its key is the word with the sense in brackets: "From (date)".
func Word(ctx context.Context, word, sense string) string {
	if translated, ok := localeOf(ctx).translations[keyOfSense(word, sense)]; ok {
		return translated
	}
	return word
}

func keyOfSense(word, sense string) string { return word + " (" + sense + ")" }

// Translate puts a message into the context's language and time zone.
func Translate(ctx context.Context, message models.Message) string {
	return message.Render(localeOf(ctx).format, Zone(ctx))
}

// Sentence is [Translate] for a message that stands alone, and so starts with a capital.
// A name at its start keeps its spelling.
func Sentence(ctx context.Context, message models.Message) string {
	if localeOf(ctx) != English() || message.StartsVerbatim() {
		return Translate(ctx, message)
	}
	return capitalize(Translate(ctx, message))
}

// capitalize starts a text with a capital, unless it starts with a name such as key_prefix, clientId or featreg.
func capitalize(text string) string {
	word, _, _ := strings.Cut(text, " ")
	isName := word == "featreg" || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
	if word == "" || isName {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// Join lists names with the comma of the context's language.
func Join(ctx context.Context, names []string) string { return strings.Join(names, T(ctx, ", ")) }

// Reference translates a summary, description or tag of the OpenAPI document. Its Chinese is in zh/reference.
func Reference(ctx context.Context, english string) string {
	if translated, ok := localeOf(ctx).reference[english]; ok {
		return translated
	}
	return english
}
