package views

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strconv"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"github.com/nicksnyder/go-i18n/v2/i18n/template"
	"golang.org/x/text/language"
	textmessage "golang.org/x/text/message"

	"github.com/featreg/featreg/models"
)

//go:embed locales
var localeFiles embed.FS

// Locale is one language's words. They are fmt formats, found by a key such as
// "nav.home" or by the English format of a [models.Message].
type Locale struct {
	Code string // its folder, and its name in a cookie
	Name string // in the language itself
	Tag  language.Tag

	formats map[string]string
	plurals *i18n.Localizer
}

// Locales lists the languages, English first. Callers must not modify it.
func Locales() []*Locale { return locales() }

var locales = sync.OnceValue(func() []*Locale {
	all := []*Locale{
		{Code: "en", Name: "English", Tag: language.English},
		{Code: "zh", Name: "中文", Tag: language.SimplifiedChinese},
	}
	for _, locale := range all {
		if err := locale.load(); err != nil {
			panic(err) // the files are part of the binary
		}
	}
	return all
})

// MatchLocale picks the language that someone chose, or else the first that their browser asks for.
func MatchLocale(chosen, acceptLanguage string) *Locale {
	wanted := []string{chosen}
	tags, _, _ := language.ParseAcceptLanguage(acceptLanguage)
	for _, tag := range tags {
		base, _ := tag.Base()
		wanted = append(wanted, base.String())
	}
	for _, code := range wanted {
		for _, locale := range Locales() {
			if locale.Code == code {
				return locale
			}
		}
	}
	return Locales()[0]
}

func (l *Locale) load() error {
	messages, err := readMessages(l.Code)
	if err != nil {
		return err
	}
	bundle := i18n.NewBundle(l.Tag)
	l.formats, l.plurals = make(map[string]string, len(messages)), i18n.NewLocalizer(bundle, l.Tag.String())
	for _, message := range messages {
		l.formats[message.ID] = message.Other
	}
	return bundle.AddMessages(l.Tag, messages...)
}

// readMessages reads every file of a language. Each message's Description is its file.
func readMessages(code string) ([]*i18n.Message, error) {
	names, err := fs.Glob(localeFiles, "locales/"+code+"/*.toml")
	var messages []*i18n.Message
	for _, name := range names {
		var table map[string]any
		if _, err := toml.DecodeFS(localeFiles, name, &table); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		messages = appendMessages(messages, name, "", table)
	}
	return messages, err
}

// appendMessages flattens tables into dotted keys. go-i18n's own reader would take
// keys such as "id" and "description" for its reserved words.
func appendMessages(messages []*i18n.Message, file, prefix string, table map[string]any) []*i18n.Message {
	for key, value := range table {
		message := &i18n.Message{ID: prefix + key, Description: file}
		message.Other, _ = value.(string)
		if inner, isTable := value.(map[string]any); isTable {
			message.One, _ = inner["one"].(string)
			if message.Other, _ = inner["other"].(string); message.One == "" {
				messages = appendMessages(messages, file, message.ID+".", inner)
				continue
			}
		}
		messages = append(messages, message)
	}
	return messages
}

func (l *Locale) format(key string) string {
	if format, ok := l.formats[key]; ok {
		return format
	}
	return key
}

func (l *Locale) fill(format string, args []any) string {
	if len(args) == 0 {
		return format
	}
	words := make([]any, len(args))
	for i, arg := range args {
		words[i] = models.Say("%s", arg).Render(l.format)
	}
	return fmt.Sprintf(format, words...)
}

// T returns the words of a key, which must be a string literal. Its arguments are as for [models.Say].
func T(ctx context.Context, key string, args ...any) string {
	locale := FrameOf(ctx).Locale
	return locale.fill(locale.format(key), args)
}

// N is [T] for words that depend on a count, which is also their first argument.
func N(ctx context.Context, key string, count int, args ...any) string {
	locale := FrameOf(ctx).Locale
	// With an error comes the "other" form, which is the right fallback.
	format, _ := locale.plurals.Localize(&i18n.LocalizeConfig{
		MessageID: key, PluralCount: count, TemplateParser: template.IdentityParser{},
	})
	return locale.fill(format, append([]any{Count(count)}, args...))
}

// M translates a message.
func M(ctx context.Context, message models.Message) string {
	return message.Render(FrameOf(ctx).Locale.format)
}

// Count writes a quantity with its thousands apart. Ids are written with [ID].
func Count(n int) string { return numbers.Sprint(n) }

// numbers groups digits by three, as both of our languages do.
var numbers = textmessage.NewPrinter(language.English)

// ID writes an id or a revision.
func ID(id int64) string { return strconv.FormatInt(id, 10) }
