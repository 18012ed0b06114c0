package files

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// shape is what a field's values look like.
type shape uint8

const (
	shapeText  shape = iota
	shapeAffix       // a key's prefix or suffix, in which blanks count
	shapeWhole
	shapeFraction
	shapeFlag
	shapeTags
	shapeMembers // the ids of a feature set's registrations
	shapeHandle  // a team's name, which has one spelling
	shapeDocument
	shapeTime
	shapeLabels  // see [refersToField]
	shapeIgnored // the database or featreg maintains it
)

// target is something that a file can set on a kind of item.
type target struct {
	// name is a column, a metadata field, or "column.key" for a setting.
	name    string
	shape   shape
	column  *models.Column
	setting *models.Setting
	choices []models.Choice
	// takesName is set if the value is an item's id, for which its name can stand.
	takesName bool
	// isRead is set if routers read the value. The item's own id does not count.
	isRead bool
}

// The shapes of the settings and the metadata fields that are not text.
var (
	settingShapes = map[models.SettingType]shape{
		models.SettingInteger: shapeWhole,
		models.SettingBool:    shapeFlag,
	}
	metaShapes = map[string]shape{
		models.FieldTeam:       shapeHandle,
		models.FieldTags:       shapeTags,
		models.FieldDeprecated: shapeFlag,
		models.FieldReplacedBy: shapeWhole,
	}
)

// targetsOf indexes what files can set on a kind's items. A setting is under its bare key.
func targetsOf(catalog Published, kind models.Kind) map[string]*target {
	table, site := catalog.Schema.Table(kind), catalog.Site
	spec := kind.Spec()
	targets := map[string]*target{
		models.FieldRevision: {name: models.FieldRevision, shape: shapeIgnored},
		refersToField:        {name: refersToField, shape: shapeLabels},
	}
	for _, setting := range settingsOf(kind) {
		t := &target{name: spec.Config + "." + setting.Key, shape: settingShapes[setting.Type], setting: &setting}
		t.isRead = true
		if setting.Choices != nil {
			t.choices = setting.Choices(site)
		}
		targets[setting.Key] = t
	}
	for _, name := range models.MetaFields() {
		targets[name] = &target{name: name, shape: metaShapes[name], takesName: name == models.FieldReplacedBy}
	}
	for i := range table.Columns {
		column := &table.Columns[i]
		t := &target{name: column.Name, shape: shapeOf(spec, column), column: column}
		if !spec.IsExtra(column.Name) {
			t.choices = site.Choices(column.Name)
			t.takesName = column.Name == spec.Key || column.Name == spec.ParentColumn || t.shape == shapeMembers
			t.isRead = column.Name != spec.Key
		}
		targets[column.Name] = t
		targets[sheetHeading(catalog.Schema, kind, column.Name)] = t
	}
	return targets
}

// registrationPrefix leads the heading of a site's column of registrations, if features have one of that name too.
const registrationPrefix = "registration."

// sheetHeading heads a column in a table of features with their registrations.
func sheetHeading(schema *models.Schema, kind models.Kind, column string) string {
	isSitesOwn := kind == models.Registration && kind.Spec().IsExtra(column)
	if isSitesOwn && schema.Table(models.Feature).Column(column) != nil {
		return registrationPrefix + column
	}
	return column
}

func settingsOf(kind models.Kind) []models.Setting {
	if kind == models.FeatureSet {
		return nil
	}
	if kind == models.Registration {
		dyprefix := models.Setting{Key: models.KeyDyprefix, Type: models.SettingText}
		return append([]models.Setting{dyprefix}, models.RegistrationSettings()...)
	}
	var settings []models.Setting
	for _, sourceType := range models.SourceTypes() {
		if kind == models.Datasource {
			settings = append(settings, sourceType.SourceSettings...)
		} else {
			settings = append(settings, sourceType.FeatureSettings...)
		}
	}
	return settings
}

func shapeOf(spec *models.KindSpec, column *models.Column) shape {
	switch {
	case slices.Contains(spec.Integers, column.Name):
		return shapeWhole
	case spec == models.FeatureSet.Spec():
		return shapeMembers
	case column.Upkeep != "":
		return shapeIgnored
	case column.Name == spec.Config, column.Type == models.ColumnJSON:
		return shapeDocument
	case column.Name == models.ColKeyPrefix, column.Name == models.ColKeySuffix:
		return shapeAffix
	case column.Type == models.ColumnInteger:
		return shapeWhole
	case column.IsNumeric():
		return shapeFraction
	case column.Type == models.ColumnDate, column.Type == models.ColumnDateTime:
		return shapeTime
	}
	return shapeText
}

// label names the target as a sheet's heading does.
func (t *target) label() string {
	if t.setting != nil {
		return t.setting.Key
	}
	return t.name
}

// fold spells a name without the differences of case, width and separators.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\r\n\u00a0\u3000_-*", r) {
			return -1
		}
		return r
	}, strings.ToLower(models.Narrow(name)))
}

// clip shortens a file's own text for a message.
func clip(text string) string {
	const shownChars = 60
	chars := 0
	for at := range text {
		if chars == shownChars {
			return text[:at] + "…"
		}
		chars++
	}
	return text
}
