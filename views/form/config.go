package form

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// The JSON column is edited through one control for each setting, or as raw text.
// Either way the whole text travels with the form, which is how unknown keys survive.
const (
	ModeField    = "mode"
	ModeRaw      = "raw"
	ModeSettings = "settings"
)

// Indent lays JSON out for reading. Other text, and JSON that is nested past the limit, stays as it is.
func Indent(text string) string {
	document := models.Text(text).Document()
	if document.Depth() > models.MaxConfigDepth {
		return text
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(document), "", "  "); err != nil {
		return text
	}
	return indented.String()
}

// SourceType returns the type that a data source's form has chosen, or nil.
func (f *Item) SourceType() *models.SourceType {
	number, _ := models.ParseID(f.Text(models.ColSourceType))
	return models.SourceTypeOf(number)
}

// UseSource gives the form the settings of a source type, which may be nil, and
// folds what was typed for them into the JSON column.
func (f *Item) UseSource(sourceType *models.SourceType) {
	f.settings = settingsOf(f.Table.Kind, sourceType)
	before, ok := f.config()
	if !ok {
		return
	}
	after := before
	for _, setting := range f.settings {
		old := before.Get(setting.Key)
		text, posted := f.postedText(f.SettingField(setting.Key))
		if posted && text != shownText(old.Text()) {
			after = after.With(setting.Key, settingValue(setting, text, old))
		}
	}
	after = f.withoutLeftovers(after)
	if !slices.Equal(before, after) {
		f.Set(f.Table.Kind.Spec().Config, Indent(string(after.JSON())))
	}
}

// withoutLeftovers drops the settings that were typed for a source type that is no longer chosen.
func (f *Item) withoutLeftovers(config models.Object) models.Object {
	for _, sourceType := range models.SourceTypes() {
		for _, setting := range settingsOf(f.Table.Kind, sourceType) {
			_, posted := f.postedText(f.SettingField(setting.Key))
			stored := f.Original != nil && f.Original.Config().Get(setting.Key) != ""
			if posted && !stored && f.settings != nil && !f.isSetting(setting.Key) {
				config = config.With(setting.Key, "")
			}
		}
	}
	return config
}

func settingsOf(kind models.Kind, sourceType *models.SourceType) []models.Setting {
	switch {
	case kind == models.Registration:
		dyprefix := models.Setting{Key: models.KeyDyprefix, Type: models.SettingText}
		return append([]models.Setting{dyprefix}, models.RegistrationSettings()...)
	case sourceType == nil:
		return nil
	case kind == models.Datasource:
		return sourceType.SourceSettings
	}
	return sourceType.FeatureSettings
}

// settingValue gives typed text the setting's JSON type, or the type that the site already uses there.
func settingValue(setting models.Setting, text string, old models.JSON) models.JSON {
	literal, _ := models.ParseJSON(text)
	_, isBool := literal.Bool()
	number, isNumber := models.ParseID(text)
	switch {
	case text == "":
		return ""
	case setting.Type == models.SettingInteger && isNumber && old.IsString():
		return models.Quote(string(models.Integer(number)))
	case setting.Type == models.SettingInteger && isNumber:
		return models.Integer(number)
	case setting.Type == models.SettingBool && isBool:
		return literal
	case literal != "" && !old.IsNull() && !old.IsString(): // the old value was no string, and the text is JSON too
		return literal
	}
	return models.Quote(text)
}

// config returns the typed JSON column, and whether settings can be put into it.
func (f *Item) config() (models.Object, bool) {
	text := f.Text(f.Table.Kind.Spec().Config)
	document := models.Text(text).Document()
	return document.Object(), document.IsObject() || strings.TrimSpace(text) == ""
}

func (f *Item) isSetting(key string) bool {
	return slices.ContainsFunc(f.settings, func(s models.Setting) bool { return s.Key == key })
}

// Settings lists the keys of the JSON column that have controls of their own.
func (f *Item) Settings() []models.Setting { return f.settings }

// SettingField names a setting as problems and diffs do.
func (f *Item) SettingField(key string) string { return f.Table.Kind.Spec().Config + "." + key }

// SettingText is what a setting's control holds.
func (f *Item) SettingText(key string) string {
	config, _ := f.config()
	return shownText(config.Get(key).Text())
}

// OtherKeys lists the keys of the JSON column that have no control.
func (f *Item) OtherKeys() models.Object {
	config, _ := f.config()
	return slices.DeleteFunc(config, func(m models.Member) bool { return f.isSetting(m.Key) })
}

// MustBeRaw reports whether the JSON column is broken, or belongs to an unknown sort of store.
func (f *Item) MustBeRaw() bool {
	_, ok := f.config()
	return !ok || f.settings == nil
}

// Raw reports whether the JSON column is edited as text.
func (f *Item) Raw() bool { return f.raw || f.MustBeRaw() }

// Outline is [Item.Sketch] with a placeholder, such as {field}, for each required setting that is still empty.
func (f *Item) Outline() *models.Item {
	item := f.Sketch()
	config := item.Config()
	for _, setting := range f.settings {
		if setting.Required && config.Get(setting.Key).Text() == "" {
			config = config.With(setting.Key, models.Quote("{"+setting.Key+"}"))
		}
	}
	item.Row = item.Row.With(f.Table.Kind.Spec().Config, models.Text(string(config.JSON())))
	return item
}
