package ui

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
)

// KindPlural names a kind's list.
func KindPlural(ctx context.Context, kind models.Kind) string {
	switch kind {
	case models.Datasource:
		return i18n.T(ctx, "Data sources")
	case models.Feature:
		return i18n.T(ctx, "Features")
	case models.FeatureSet:
		return i18n.T(ctx, "Feature sets")
	default:
		return i18n.T(ctx, "Registrations")
	}
}

// LabelChars keeps a long remark from taking over a list.
const LabelChars = 80

// ItemLabel is the best short name for an item: its own, or what the site's own columns say of it, or its title.
func ItemLabel(item *models.Item) string {
	if item.Meta.Name != "" {
		return item.Meta.Name
	}
	if remark := item.Remark(); remark != "" {
		return models.Clip(remark, LabelChars)
	}
	return models.Clip(item.Title(), LabelChars)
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
		return i18n.T(ctx, "Id")
	case spec.Config:
		if kind == models.FeatureSet {
			return i18n.T(ctx, "Registrations")
		}
		return i18n.T(ctx, "Config")
	case spec.ParentColumn:
		return i18n.Sentence(ctx, spec.Parent.Noun())
	case models.ColSourceType:
		return i18n.T(ctx, "Store")
	case models.ColRegisterType:
		return i18n.T(ctx, "Filled by")
	case models.ColKeyType:
		return i18n.T(ctx, "Key type")
	case models.ColKeyPrefix:
		return i18n.T(ctx, "Prefix")
	case models.ColKeySuffix:
		return i18n.T(ctx, "Suffix")
	case models.ColMapFunc:
		return i18n.T(ctx, "Conversion")
	}
	return metaLabel(ctx, field)
}

func metaLabel(ctx context.Context, field string) string {
	switch field {
	case models.FieldName:
		return i18n.T(ctx, "Name")
	case models.FieldDescription:
		return i18n.T(ctx, "Description")
	case models.FieldTeam:
		return i18n.T(ctx, "Team")
	case models.FieldOwner:
		return i18n.T(ctx, "Owner")
	case models.FieldTags:
		return i18n.T(ctx, "Tags")
	case models.FieldDeprecated:
		return i18n.T(ctx, "Deprecated")
	case models.FieldReplacedBy:
		return i18n.T(ctx, "Replaced by")
	}
	return ""
}

func settingLabel(ctx context.Context, key string) string {
	if key == models.KeyDyprefix {
		return i18n.T(ctx, "Dynamic prefix")
	}
	for _, sourceType := range models.SourceTypes() {
		settings := slices.Concat(sourceType.SourceSettings, sourceType.FeatureSettings, models.RegistrationSettings())
		for _, setting := range settings {
			if setting.Key == key {
				return i18n.Translate(ctx, setting.Label)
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
			return i18n.Translate(ctx, choice.Label)
		}
	}
	return ""
}

// CountOf writes a number of items of a kind, as in "3 features".
func CountOf(ctx context.Context, kind models.Kind, count int) string {
	switch kind {
	case models.Datasource:
		return i18n.N(ctx, count, "%s data source", "%s data sources")
	case models.Feature:
		return i18n.N(ctx, count, "%s feature", "%s features")
	case models.FeatureSet:
		return i18n.N(ctx, count, "%s feature set", "%s feature sets")
	default:
		return i18n.N(ctx, count, "%s registration", "%s registrations")
	}
}

// ID writes an id or a revision. Unlike a count, it has no separators.
func ID(id int64) string { return strconv.FormatInt(id, 10) }
