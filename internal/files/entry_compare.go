package files

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// given returns the value of one of the entry's fields, or "".
func (e *entry) given(name string) models.JSON {
	if f := e.field(name); f != nil {
		return f.value
	}
	return ""
}

func (e *entry) givenName() string { return e.given(models.FieldName).Text() }

func (e *entry) givenTeam() string {
	team, _ := models.Handle(e.given(models.FieldTeam).Text()) // the registry refuses a bad one
	return team
}

func (e *entry) hasNameOf(item *models.Item) bool {
	return item.Meta.Name != "" && models.NameKey(e.givenName()) == models.NameKey(item.Meta.Name)
}

// hasOtherNameThan reports whether the entry and an item both have a name, and not the same.
func (e *entry) hasOtherNameThan(item *models.Item) bool {
	return e.givenName() != "" && item.Meta.Name != "" && !e.hasNameOf(item)
}

// pointsAtItem reports whether the entry's author chose its item, by an id or by a name in its place.
func (e *entry) pointsAtItem() bool {
	key := e.given(e.kind.Spec().Key)
	return e.foreignID == nil && !key.IsNull() && !isPlaceholder(key)
}

// isOnboarded reports whether the entry is a model's input, on a sheet that names feature sets.
func (e *entry) isOnboarded() bool { return e.section.onboards && e.kind != models.FeatureSet }

func (e *entry) saysWhatItReads() bool {
	return slices.ContainsFunc(e.fields, func(f field) bool { return f.value != "" && f.isRead })
}

// agreesOn reports whether the entry leaves one of an item's plain columns as it is.
func (e *entry) agreesOn(column string, item *models.Item) bool {
	given := e.given(column)
	return given == "" || given.Text() == item.Text(column)
}

// agreesWith reports whether all that the entry says of what routers read is true of an item.
func (e *entry) agreesWith(item *models.Item) bool {
	for _, f := range e.fields {
		isExportedBlank := e.section.note != nil && (f.shape == shapeAffix || f.setting != nil)
		if !f.isRead || (f.value == "" && !isExportedBlank) {
			continue
		}
		if !f.isTrueOf(item) {
			return false
		}
	}
	return true
}

func (f field) isTrueOf(item *models.Item) bool {
	switch {
	case f.setting != nil:
		return f.value.Text() == item.Config().Get(f.setting.Key).Text()
	case f.shape == shapeMembers:
		return slices.Equal(f.asItem(item.Kind).Members(), item.Members())
	case f.shape == shapeDocument && isComparable(f.value.Text()):
		return fitsMasked(models.JSON(comparableConfig(f.asItem(item.Kind))), models.JSON(comparableConfig(item)))
	}
	return f.value.Text() == item.Text(f.name)
}

// fitsMasked compares canonical values. A mask in the given one stands for anything, since the first release masked
// some values that are shown now.
func fitsMasked(given, stored models.JSON) bool {
	if given == stored || !strings.Contains(string(given), models.Mask) {
		return given == stored
	}
	if given.IsString() {
		parts := strings.Split(given.Text(), models.Mask)
		return strings.HasPrefix(stored.Text(), parts[0]) && strings.HasSuffix(stored.Text(), parts[len(parts)-1])
	}
	return slices.EqualFunc(slices.Collect(given.Elements()), slices.Collect(stored.Elements()), fitsMasked)
}

// asItem returns an item that has only this field.
func (f field) asItem(kind models.Kind) *models.Item {
	return models.ItemOf(kind, models.Object{{Key: f.name, Value: f.value}})
}

// isComparable is false for a config that is costly to compare. The registry will refuse it.
func isComparable(config string) bool {
	return len(config) <= models.MaxConfigBytes && models.JSON(config).Depth() <= models.MaxConfigDepth
}

// comparableConfig is masked, because files hold masks, and so that a match cannot confirm a guessed secret.
func comparableConfig(item *models.Item) string {
	return string(item.Masked().Config().JSON().Canonical())
}
