package views

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/featreg/featreg/models"
)

// Sentence starts a message with a capital, for where it stands alone. One that
// starts with a name such as key_prefix or clientId stays as it is.
func Sentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || word == "featreg" || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// KindPlural names a kind's list.
func KindPlural(ctx context.Context, kind models.Kind) string {
	return [...]string{T(ctx, "nav.datasources"), T(ctx, "nav.features"), T(ctx, "nav.registrations")}[kind.Index()]
}

// labelChars keeps a long remark from taking over a list.
const labelChars = 80

// givenLabel is what people call an item: its name, or else what the site's own columns say of it.
func givenLabel(item *models.Item) string {
	if item.Meta.Name != "" {
		return item.Meta.Name
	}
	return clip(item.Remark(), labelChars)
}

// ItemLabel is the best short name for an item.
func ItemLabel(item *models.Item) string {
	if label := givenLabel(item); label != "" {
		return label
	}
	return clip(item.Title(), labelChars)
}

func clip(text string, chars int) string {
	if utf8.RuneCountInString(text) <= chars {
		return text
	}
	return fmt.Sprintf("%.*s…", chars-1, text)
}

// FieldLabel names a column, a metadata field or a "column.key" in words. It
// returns "" for those that only the site has a name for.
func FieldLabel(ctx context.Context, kind models.Kind, field string) string {
	spec := kind.Spec()
	if key, inConfig := strings.CutPrefix(field, spec.Config+"."); inConfig {
		return settingLabel(ctx, key)
	}
	switch field {
	case spec.Key:
		return T(ctx, "field.id")
	case spec.Config:
		return T(ctx, "field.config")
	case spec.ParentColumn:
		return Sentence(M(ctx, spec.Parent.Noun()))
	case models.ColSourceType:
		return T(ctx, "field.source_type")
	case models.ColRegisterType:
		return T(ctx, "field.register_type")
	case models.ColKeyType:
		return T(ctx, "field.key_type")
	case models.ColKeyPrefix:
		return T(ctx, "field.key_prefix")
	case models.ColKeySuffix:
		return T(ctx, "field.key_suffix")
	case models.ColMapFunc:
		return T(ctx, "field.map_func")
	}
	return metaLabel(ctx, field)
}

func metaLabel(ctx context.Context, field string) string {
	switch field {
	case models.FieldName:
		return T(ctx, "field.name")
	case models.FieldDescription:
		return T(ctx, "field.description")
	case models.FieldTeam:
		return T(ctx, "field.team")
	case models.FieldOwner:
		return T(ctx, "field.owner")
	case models.FieldTags:
		return T(ctx, "field.tags")
	case models.FieldDeprecated:
		return T(ctx, "field.deprecated")
	case models.FieldReplacedBy:
		return T(ctx, "field.replaced_by")
	}
	return ""
}

func settingLabel(ctx context.Context, key string) string {
	if key == models.KeyDyprefix {
		return T(ctx, "field.dyprefix")
	}
	for _, sourceType := range models.SourceTypes() {
		for _, setting := range slices.Concat(sourceType.SourceSettings, sourceType.FeatureSettings, models.RegistrationSettings()) {
			if setting.Key == key {
				return M(ctx, setting.Label)
			}
		}
	}
	return ""
}

// choiceWords says what a number in a column or a "column.key" stands for, or returns "".
func choiceWords(ctx context.Context, field string, value models.JSON) string {
	site := FrameOf(ctx).Site
	number, isNumber := value.Int()
	choices := site.Choices(field)
	switch field {
	case models.ColFeatureConfig + "." + models.KeyCompressID:
		choices = site.Compressions()
	case models.ColSourceConfig + "." + models.KeyPersonasType:
		return models.PersonaService(number)
	}
	for _, choice := range choices {
		if isNumber && choice.Number == number {
			return M(ctx, choice.Label)
		}
	}
	return ""
}

// run is a stretch of a stored text. A marked one stands for characters that cannot be seen.
type run struct {
	text   string
	marked bool
}

// reveal splits text so that blanks at its ends, and invisible characters anywhere, can be shown.
func reveal(text string) []run {
	start, end := len(text)-len(strings.TrimLeftFunc(text, unicode.IsSpace)), len(strings.TrimRightFunc(text, unicode.IsSpace))
	var runs []run
	plainFrom := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		atEnd, sign := at < start || at >= end, ""
		switch {
		case r == utf8.RuneError && size == 1:
			sign = fmt.Sprintf(`\x%02x`, text[at])
		case r == ' ' && atEnd:
			sign = "␣"
		case !unicode.IsPrint(r) && (atEnd || !strings.ContainsRune("\r\n\t", r)):
			sign = strings.Trim(fmt.Sprintf("%+q", r), "'")
		}
		if sign != "" {
			runs = append(runs, run{text: text[plainFrom:at]}, run{sign, true})
			plainFrom = at + size
		}
		at += size
	}
	return append(runs, run{text: text[plainFrom:]})
}

// linkedRef returns the item that a field's value names, if it is that sort of field.
func linkedRef(kind models.Kind, field string, value models.JSON) (models.Ref, bool) {
	id, isID := value.Int()
	if spec := kind.Spec(); field == spec.ParentColumn {
		return models.Ref{Kind: spec.Parent, ID: id}, isID && id != 0
	}
	return models.Ref{Kind: kind, ID: id}, isID && field == models.FieldReplacedBy
}

// CountOf writes a number of items of a kind, as in "3 features".
func CountOf(ctx context.Context, kind models.Kind, count int) string {
	switch kind {
	case models.Datasource:
		return N(ctx, "count.datasources", count)
	case models.Feature:
		return N(ctx, "count.features", count)
	default:
		return N(ctx, "count.registrations", count)
	}
}
