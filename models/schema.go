package models

import "slices"

// Schema describes a site's three tables as they really are, in the order of [Kinds].
type Schema [3]Table

// Table returns the table of a kind. That of the feature set only describes its fields.
func (s *Schema) Table(kind Kind) *Table {
	if kind == FeatureSet {
		return &setTable
	}
	return &s[kind.Index()]
}

// Table is one of the three tables.
type Table struct {
	Kind    Kind     `json:"kind"`
	Name    string   `json:"table"`
	Columns []Column `json:"columns"`
}

// ColumnType is what a column's SQL type means for the values in it.
type ColumnType string

// The types of column.
const (
	ColumnInteger  ColumnType = "integer"
	ColumnDecimal  ColumnType = "decimal"
	ColumnFloat    ColumnType = "float"
	ColumnText     ColumnType = "text"
	ColumnBinary   ColumnType = "binary"
	ColumnJSON     ColumnType = "json" // the database checks that it is JSON
	ColumnEnum     ColumnType = "enum"
	ColumnDate     ColumnType = "date"
	ColumnDateTime ColumnType = "datetime"
	ColumnOther    ColumnType = "other" // passed through, and verified after writing
)

// Upkeep says whether the database fills a column by itself.
type Upkeep string

// The sorts of upkeep. Most columns have none.
const (
	// OnInsert is a creation time. Reverting a delete restores it.
	OnInsert Upkeep = "on_insert"
	// Always is a surrogate id, an update time or a generated column. featreg never writes it.
	Always Upkeep = "always"
)

// Column is one column of a [Table].
type Column struct {
	Name    string     `json:"name"` // as items show it; see [FieldForColumn]
	SQLName string     `json:"sql_name"`
	SQLType string     `json:"sql_type"`
	Type    ColumnType `json:"type"`
	Comment string     `json:"comment,omitempty"`

	Nullable   bool   `json:"nullable"`
	HasDefault bool   `json:"has_default"`
	Upkeep     Upkeep `json:"maintained,omitempty"`

	MaxChars int64    `json:"max_chars,omitempty"`
	MaxBytes int64    `json:"max_bytes,omitempty"`
	Charset  string   `json:"charset,omitempty"`
	Options  []string `json:"options,omitempty"` // of an enum

	Bits     int  `json:"-"` // of an integer or float
	Unsigned bool `json:"-"`
	Digits   int  `json:"-"` // of a decimal
	Scale    int  `json:"-"` // digits after the point, of a decimal or a time
	// Generated is set for a MySQL column that is computed from others, and takes no value.
	Generated bool `json:"-"`
	// TrimsBlanks is set for CHAR, which drops blanks at the end.
	TrimsBlanks bool `json:"-"`
	// RoundsNumbers is set for MySQL's JSON, which keeps only 64-bit integers and doubles.
	RoundsNumbers bool `json:"-"`
	// RuneBytes gives a character's size in the column's charset, or 0 if that lacks it.
	// Nil means UTF-8.
	RuneBytes func(rune) int `json:"-"`
}

// Required reports whether a new row must give the column a value.
func (c *Column) Required() bool { return !c.Nullable && !c.HasDefault && c.Upkeep == "" }

// IsNumeric reports whether the column's SQL type holds numbers.
func (c *Column) IsNumeric() bool {
	return c.Type == ColumnInteger || c.Type == ColumnDecimal || c.Type == ColumnFloat
}

// Column returns the column that items show under a name, or nil.
func (t *Table) Column(name string) *Column {
	for i := range t.Columns {
		if t.Columns[i].Name == name {
			return &t.Columns[i]
		}
	}
	return nil
}

// Extras lists the site's own columns.
func (t *Table) Extras() []Column {
	spec := t.Kind.Spec()
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return !spec.IsExtra(c.Name) })
}

// Describes reports whether a row has exactly the table's columns.
func (t *Table) Describes(row Row) bool {
	return len(row) == len(t.Columns) &&
		!slices.ContainsFunc(row, func(cell Cell) bool { return t.Column(cell.Column) == nil })
}

// Same compares two values of a column. JSON that was only reformatted is the same.
func (t *Table) Same(column *Column, a, b Value) bool {
	if column.Type == ColumnJSON {
		return a.equalAsJSON(b)
	}
	return t.Kind.sameCell(column.Name, a, b)
}

// SameRow reports whether two items, either of which may be nil, are the same to a
// router. Columns that the database maintains, or that only one of them has, do not count.
func (t *Table) SameRow(a, b *Item) bool {
	if a == nil || b == nil {
		return a == b
	}
	for i := range t.Columns {
		column := &t.Columns[i]
		inA, aHas := a.Row.Lookup(column.Name)
		inB, bHas := b.Row.Lookup(column.Name)
		if column.Upkeep == "" && aHas && bHas && !t.Same(column, inA, inB) {
			return false
		}
	}
	return a.Copies == b.Copies
}

// SameItem is SameRow, and compares metadata too.
func (t *Table) SameItem(a, b *Item) bool {
	return t.SameRow(a, b) && (a == nil || a.Meta.Equal(b.Meta))
}

// Writes returns the cells that must be written to turn the row from, which is nil
// for an insert, into the row of to.
func (t *Table) Writes(from, to *Item) Row {
	writes := make(Row, 0, len(to.Row))
	for i := range t.Columns {
		column := &t.Columns[i]
		value, given := to.Row.Lookup(column.Name)
		if !given || column.Upkeep == Always {
			continue
		}
		isInsert := from == nil
		if isInsert || (column.Upkeep == "" && !t.Same(column, from.Row.Get(column.Name), value)) {
			writes = append(writes, Cell{Column: column.Name, Value: value})
		}
	}
	return writes
}
