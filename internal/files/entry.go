package files

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// section is one table or document: a CSV or JSON file, a sheet, or a YAML document.
type section struct {
	file, sheet string
	// headings is nil unless the section is a table.
	headings []string
	note     *exportNote
	origin   origin
	// refersTo is what its items have under [refersToField].
	refersTo []string
	// lists says, by kind, whether the section is a list of that kind, for pruning.
	lists [models.KindCount]bool
	// onboards is set for a table with a column for feature sets. It adds items, and never edits one.
	onboards bool
}

// place names a table's row, or a document's line.
func (s *section) place(row int) models.Place {
	if s.headings == nil {
		return models.Place{File: s.file, Line: row}
	}
	return models.Place{File: s.file, Sheet: s.sheet, Row: row}
}

// cell names a column of a table's row.
func (s *section) cell(row, column int) models.Place {
	place := s.place(row)
	place.Column = columnLetters(column)
	if column < len(s.headings) && s.headings[column] != "" {
		place.Column = s.headings[column]
	}
	return place
}

// entry is what a file says about one item.
type entry struct {
	kind    models.Kind
	section *section
	row     int
	// id is a number, a placeholder, or "". Until the entry is matched, it can also be a name.
	id     models.JSON
	fields []field
	// repeatable is set for a feature in a table that also holds registrations. There a
	// feature with two registrations is on two rows.
	repeatable bool
	// current is the published item, once matched. It is nil for a new one.
	current   *models.Item
	matchedBy models.MatchedBy
	// repeats is the entry that a repeated one has been merged into.
	repeats *entry
	// identity is what [identityIndex.find] knows the entry by, if that found no item.
	identity string
	// foreignID is the id that the entry has in another registry, or nil.
	foreignID *int64
	outcome   outcome
	// faulty is set if an error has been reported for the entry, and unclear if that hides which item it is about.
	faulty, unclear bool
}

// noteFault records that a field could not be read.
func (e *entry) noteFault(t *target) {
	e.faulty = true
	isKey := t.name == e.kind.Spec().Key
	e.unclear = e.unclear || t.isRead || isKey || t.name == models.FieldName || t.name == models.FieldTeam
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
		return e.section.place(e.row)
	case e.section.headings == nil:
		return e.section.place(found.at)
	}
	return e.section.cell(e.row, found.at)
}

// value returns the fields that the entry sets on its item.
func (e *entry) value() models.Object {
	idColumn := e.kind.Spec().Key
	value := make(models.Object, 0, len(e.fields))
	for _, f := range e.fields {
		if f.setting != nil || f.name == idColumn || (f.onlyIfNew && e.current != nil) {
			continue
		}
		given := f.value
		if given == "" {
			given = e.blank(f.target)
		}
		if given != "" {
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
	case e.current == nil || e.section.note == nil || e.faulty:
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
	config := given.Object()
	changed := false
	for _, f := range e.fields {
		// Routers read 2 and "2" alike, and a cell cannot tell them apart.
		if f.setsSetting() && config.Get(f.setting.Key).Text() != f.value.Text() {
			config = config.With(f.setting.Key, f.value)
			changed = true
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
