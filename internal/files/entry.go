package files

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// source is one table or document: a CSV or JSON file, a sheet, or a YAML document.
type source struct {
	file, sheet string
	// headings is nil unless the source is a table.
	headings []string
	stamp    *stamp
	// lists says, by kind, whether the source is a list of that kind, for pruning.
	lists [3]bool
}

// place names a table's row, or a document's line.
func (s *source) place(row int) models.Place {
	if s.headings == nil {
		return models.Place{File: s.file, Line: row}
	}
	return models.Place{File: s.file, Sheet: s.sheet, Row: row}
}

// cell names a column of a table's row.
func (s *source) cell(row, column int) models.Place {
	place := s.place(row)
	if place.Column = columnLetters(column); column < len(s.headings) && s.headings[column] != "" {
		place.Column = s.headings[column]
	}
	return place
}

// entry is what a file says about one item.
type entry struct {
	kind   models.Kind
	source *source
	row    int
	// id is a number, a placeholder, or "".
	id     models.JSON
	fields []field
	// repeatable is set for the feature on a row that also holds a registration. A
	// feature with two registrations is on two rows.
	repeatable bool
	// current is the published item, once matched. It is nil for a new one.
	current *models.Item
}

// field is one value of an entry.
type field struct {
	*target
	// value is "" for a blank cell.
	value models.JSON
	// at is the field's column in a table, or its line in a document.
	at int
	// onlyIfNew is set for what a registration takes over from the feature on its row.
	onlyIfNew bool
}

func (e *entry) field(name string) *field {
	for i := range e.fields {
		if e.fields[i].name == name {
			return &e.fields[i]
		}
	}
	return nil
}

// place locates a field, or "column.key" inside the JSON column, as closely as the entry allows.
func (e *entry) place(name string) models.Place {
	column, _, _ := strings.Cut(name, ".")
	found := e.field(name)
	if found == nil {
		found = e.field(column)
	}
	switch {
	case found == nil, found.at == noColumn:
		return e.source.place(e.row)
	case e.source.headings == nil:
		return e.source.place(found.at)
	}
	return e.source.cell(e.row, found.at)
}

// value returns the fields that the entry sets on its current item.
func (e *entry) value() models.Object {
	spec := e.kind.Spec()
	value := make(models.Object, 0, len(e.fields))
	for _, f := range e.fields {
		given := f.value
		if given == "" {
			given = e.blank(f.target)
		}
		if given != "" && f.setting == nil && f.name != spec.Key && (!f.onlyIfNew || e.current == nil) {
			value = append(value, models.Member{Key: f.name, Value: given})
		}
	}
	return e.withSettings(value)
}

// blank returns what a blank cell sets, or "" for nothing. An export had every
// stored value filled in, so a blank there was cleared on purpose. In a sheet
// made by hand it is only a value that the author did not give.
func (e *entry) blank(t *target) models.JSON {
	switch {
	case e.current == nil || e.source.stamp == nil:
		return ""
	case t.shape == shapeAffix:
		return `""`
	case e.current.Field(t.name).Text() == "":
		return ""
	case t.shape == shapeText && t.column != nil && !t.column.Nullable:
		return `""`
	}
	return "null"
}

// withSettings folds columns such as "field" into the JSON column, keeping its other keys.
func (e *entry) withSettings(value models.Object) models.Object {
	if !slices.ContainsFunc(e.fields, field.setsSetting) {
		return value
	}
	column := e.kind.Spec().Config
	given := value.Get(column)
	if given == "" {
		given = e.current.Masked().Field(column)
	} else if given.IsString() && given.Text() != "" {
		return value // broken JSON, which the registry will report
	}
	config, changed := given.Object(), false
	for _, f := range e.fields {
		// Routers read 2 and "2" alike, and a cell cannot tell them apart.
		if f.setsSetting() && config.Get(f.setting.Key).Text() != f.value.Text() {
			config, changed = config.With(f.setting.Key, f.value), true
		}
	}
	if !changed {
		return value
	}
	return value.With(column, config.JSON())
}

func (f field) setsSetting() bool { return f.setting != nil && !f.value.IsNull() }

// columnLetters names a column as spreadsheets do: A for 0, AA for 26.
func columnLetters(column int) string {
	letter := string(rune('A' + column%26))
	if column < 26 {
		return letter
	}
	return columnLetters(column/26-1) + letter
}
