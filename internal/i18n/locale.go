// Package i18n puts featreg's words into the reader's language, for pages and notifications alike.
//
// Words are written in English where they are used, and that English text is the key of its translation. It is a
// fmt format, with %s or %q for each argument. Pages call [T] and [N]. Code that does not know who will read its
// words makes a [models.Message], which has the same keys and can be translated later.
//
// The Chinese is in zh/, in a file for each area of the product. A test finds words that are missing or unused.
package i18n

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"sync"
	"time"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/language"

	"github.com/featreg/featreg/models"
)

//go:embed zh
var files embed.FS

// Locale is one language.
type Locale struct {
	Code string // as in a cookie, or in an endpoint's settings
	Name string // in the language itself
	Tag  language.Tag

	translations map[string]string // by English format
	reference    map[string]string // by the English of the OpenAPI document
}

var english = &Locale{Code: "en", Name: "English", Tag: language.English}

var chinese = sync.OnceValue(func() *Locale {
	translations, err := readTranslations("zh")
	if err != nil {
		panic(err) // the files are part of the binary
	}
	reference, err := readTranslations("zh/reference")
	if err != nil {
		panic(err)
	}
	return &Locale{
		Code: "zh", Name: "中文", Tag: language.SimplifiedChinese, translations: translations, reference: reference,
	}
})

// English is the language in which the words are written.
func English() *Locale { return english }

// Chinese is Simplified Chinese.
func Chinese() *Locale { return chinese() }

// Locales lists the languages, English first.
func Locales() []*Locale { return []*Locale{English(), Chinese()} }

func readTranslations(folder string) (map[string]string, error) {
	names, err := fs.Glob(files, folder+"/*.toml")
	if err != nil {
		return nil, fmt.Errorf("list the files of %s: %w", folder, err)
	}
	all := map[string]string{}
	for _, name := range names {
		var translations map[string]string
		if _, err := toml.DecodeFS(files, name, &translations); err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		maps.Copy(all, translations)
	}
	return all, nil
}

// Match picks the language that someone chose, or else the first of ours that their browser asks for, or English.
func Match(chosen, acceptLanguage string) *Locale {
	wanted := []string{chosen}
	tags, _, _ := language.ParseAcceptLanguage(acceptLanguage) // a broken header asks for nothing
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
	return English()
}

// Translate puts a message into the language, with its times in UTC. What has no translation stays in English.
func (l *Locale) Translate(message models.Message) string { return message.Render(l.format, time.UTC) }

func (l *Locale) format(englishFormat string) string {
	if translated, ok := l.translations[englishFormat]; ok {
		return translated
	}
	return englishFormat
}

type localeKey struct{}

// WithLocale returns a context in which [T] and the like use a language. Without one they use English.
func WithLocale(ctx context.Context, locale *Locale) context.Context {
	return context.WithValue(ctx, localeKey{}, locale)
}

func localeOf(ctx context.Context) *Locale {
	if locale, ok := ctx.Value(localeKey{}).(*Locale); ok {
		return locale
	}
	return English()
}

type zoneKey struct{}

// WithZone returns a context in which messages give their times in a zone. Without one they use UTC.
func WithZone(ctx context.Context, zone *time.Location) context.Context {
	return context.WithValue(ctx, zoneKey{}, zone)
}

// Zone returns the reader's time zone.
func Zone(ctx context.Context) *time.Location {
	if zone, ok := ctx.Value(zoneKey{}).(*time.Location); ok {
		return zone
	}
	return time.UTC
}
