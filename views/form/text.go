package form

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

const (
	nullPrefix = "null:"
	ticked     = "true"

	null models.JSON = "null"
)

// NullBox names the checkbox that sets a text column to NULL, which an empty control cannot say.
func NullBox(field string) string { return nullPrefix + field }

// IsNull reports whether a field's NULL box is ticked, and no new text overrides it.
func (f *Item) IsNull(field string) bool {
	return f.typed[NullBox(field)] == ticked && (f.typed[field] == "" || f.typed[field] == f.start[field])
}

// HasNullBox reports whether a column's control needs a [NullBox].
func (f *Item) HasNullBox(column *models.Column) bool {
	return f.Original != nil && hasEmptyValue(f.Table, column) && column.Nullable
}

// hasEmptyValue reports whether the empty string is one of a column's values.
func hasEmptyValue(table *models.Table, column *models.Column) bool {
	spec := table.Kind.Spec()
	return (column.Type == models.ColumnText || column.Type == models.ColumnBinary) &&
		column.Name != spec.Config && !slices.Contains(spec.Integers, column.Name)
}

var browserText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// Lines returns text as it survives a trip through a browser: each line break is "\n", and there is no NUL.
func Lines(text string) string { return browserText.Replace(text) }

// shownText is stored text as a browser would send it back untouched.
func shownText(text string) string { return Lines(strings.ToValidUTF8(text, "\uFFFD")) }

// textsOf returns what each control first shows for an item.
func textsOf(table *models.Table, item *models.Item) map[string]string {
	texts := map[string]string{}
	for _, field := range table.Fields() {
		column := table.Column(field)
		if column == nil {
			texts[field] = shownText(item.Field(field).Text())
			continue
		}
		value := item.Row.Get(field)
		texts[field] = shownText(value.Text)
		if value.IsNull() && hasEmptyValue(table, column) {
			texts[NullBox(field)] = ticked
		}
	}
	config := table.Kind.Spec().Config
	if table.Kind.HasTable() { // a feature set's members are never shown as text
		texts[config] = Indent(texts[config])
	}
	texts[models.FieldTags] = strings.Join(item.Meta.Tags, ", ")
	return texts
}

// value returns a field's text as an operation carries it.
func (f *Item) value(field string) models.JSON {
	text := f.typed[field]
	column := f.Table.Column(field)
	if column == nil {
		return metadataValue(field, text)
	}
	isBlank := strings.TrimSpace(text) == ""
	if f.IsNull(field) || (isBlank && !hasEmptyValue(f.Table, column)) {
		return null
	}
	if field == f.Table.Kind.Spec().Config || column.Type == models.ColumnJSON {
		if document := models.Text(text).Document(); document != "" {
			return document.Compact()
		}
	}
	return models.Quote(text)
}

func metadataValue(field, text string) models.JSON {
	if field == models.FieldTags {
		return TagList(Tags(text))
	}
	text = strings.TrimSpace(text)
	if field != models.FieldReplacedBy {
		return models.Quote(text)
	}
	if text == "" {
		return null
	}
	return models.Quote(models.Narrow(text))
}

// Tags reads tags that are separated by commas, Chinese ones included.
func Tags(text string) []string {
	tags := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == '，' })
	for i := range tags {
		tags[i] = strings.TrimSpace(tags[i])
	}
	return tags
}

// TagList returns tags as an operation carries them.
func TagList(tags []string) models.JSON {
	quoted := make([]models.JSON, len(tags))
	for i, tag := range tags {
		quoted[i] = models.Quote(tag)
	}
	return models.Array(quoted)
}
