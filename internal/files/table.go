package files

import (
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// table reads the rows below one header.
type table struct {
	*reader
	layout
	source *source
	// targets gives, by kind and column, what a cell sets. It is nil where that is nothing.
	targets [3][]*target
	// warned marks the columns that are known to be ignored.
	warned map[int]bool
	// cells is the current row, by column.
	cells []cell
}

// readTable reads rows as CSV and xlsx both have them. It reports whether they have a header.
func (r *reader) readTable(src *source, rows []row) bool {
	at, score := r.findHeader(rows)
	if score == 0 {
		return false
	}
	t := &table{reader: r, source: src, layout: layout{columns: map[string]int{}}, warned: map[int]bool{}}
	if !t.readHeader(rows[at]) {
		return true
	}
	if t.kinds = t.inferKinds(); t.kinds == nil {
		return false
	}
	t.assignColumns(rows[at].number)
	for _, next := range rows[at+1:] {
		if r.stopped() {
			break
		}
		t.readRow(next)
	}
	return true
}

func (t *table) readHeader(header row) bool {
	width := header.cells[len(header.cells)-1].column + 1
	if width > maxColumns {
		t.exceed(models.Refuse(models.TooLarge, "a table can have up to %s columns", maxColumns))
		return false
	}
	t.source.headings, t.cells = make([]string, width), make([]cell, width)
	for _, c := range header.cells {
		if object, found := stampInHeading(c.text); found {
			t.readStamp(t.source, object, t.source.cell(header.number, c.column))
			continue
		}
		t.source.headings[c.column] = clip(strings.TrimSpace(c.text))
		name := t.nameOf(c.text)
		if earlier, twice := t.columns[name]; twice {
			t.fail(t.source.place(header.number), models.Say("columns %s and %s both hold %s; remove one", columnLetters(earlier), columnLetters(c.column), name))
			return false
		}
		if name != "" {
			t.columns[name] = c.column
		}
	}
	return true
}

func (t *table) assignColumns(headerRow int) {
	for _, kind := range t.kinds {
		targets := make([]*target, len(t.cells))
		for name, column := range t.columns {
			targets[column] = t.reader.targets[kind.Index()][name]
		}
		t.targets[kind.Index()] = targets
		spec := kind.Spec()
		t.source.lists[kind.Index()] = !t.has(kindHeading) || t.has(spec.Key) && t.has(spec.Config)
	}
	key := t.kinds[0].Spec().Key
	if !t.has(key) && slices.ContainsFunc(t.source.headings, func(heading string) bool { return fold(heading) == surrogateID }) {
		t.fail(t.source.place(headerRow), notTheKey(key))
	}
}

func (t *table) readRow(next row) {
	clear(t.cells)
	for _, c := range next.cells {
		if c.column < len(t.cells) {
			t.cells[c.column] = c
		}
		if !c.isBlank() && !t.isRead(c.column) {
			t.ignore(next.number, c.column)
		}
	}
	switch {
	case t.has(kindHeading):
		t.readMixedRow(next.number)
	case len(t.kinds) == 1:
		t.add(t.entryOf(t.kinds[0], next.number, nil))
	default:
		t.readFeatureRow(next.number)
	}
}

func (t *table) isRead(column int) bool {
	if at, has := t.columns[kindHeading]; has && at == column {
		return true
	}
	return column < len(t.cells) && slices.ContainsFunc(t.kinds, func(kind models.Kind) bool { return t.targets[kind.Index()][column] != nil })
}

// ignore reports a cell that sets nothing. People keep notes in columns of their own,
// but a cell under no heading was usually pushed there by a stray separator.
func (t *table) ignore(number, column int) {
	switch place := t.source.cell(number, column); {
	case column >= len(t.cells) || t.source.headings[column] == "":
		t.fail(place, models.Say("this cell is under no heading; give its column one, or put quotes around a value that holds the separator"))
	case !t.warned[column]:
		t.warned[column], place.Row = true, 0
		t.warn(place, models.Say("this column is not a field of these items, so it is ignored"))
	}
}

// entryOf reads the current row's cells for a kind, leaving out those that skip picks.
func (t *table) entryOf(kind models.Kind, number int, skip func(column int) bool) *entry {
	e := &entry{kind: kind, source: t.source, row: number, fields: make([]field, 0, min(len(t.columns), 16))}
	for column, target := range t.targets[kind.Index()] {
		if target == nil || target.shape == shapeIgnored || skip != nil && skip(column) {
			continue
		}
		f := field{target: target, at: column}
		if c := t.cells[column]; c.text != "" {
			var why models.Message
			if f.value, why = target.fromCell(c); !why.IsZero() {
				t.fail(t.source.cell(number, column), why)
			}
		}
		e.fields = append(e.fields, f)
	}
	return e
}

func (t *table) readMixedRow(number int) {
	at := t.columns[kindHeading]
	kind, ok := kindNamed(t.cells[at].text)
	if !ok {
		t.fail(t.source.cell(number, at), models.Say("%q is not datasource, feature or registration", clip(t.cells[at].text)))
		return
	}
	for column, c := range t.cells {
		if t.targets[kind.Index()][column] == nil && column != at && !c.isBlank() && t.isRead(column) {
			t.fail(t.source.cell(number, column), models.Say("a %s has no such field; leave the cell blank", kind.Noun()))
		}
	}
	t.add(t.entryOf(kind, number, nil))
}

// readFeatureRow reads a feature and its registration. A field that both have is the
// feature's. A row may lack either: a LOCAL_FILL registration has no feature.
func (t *table) readFeatureRow(number int) {
	ofFeature, ofRegistration := t.targets[models.Feature.Index()], t.targets[models.Registration.Index()]
	var hasFeature, hasRegistration bool
	for column, c := range t.cells {
		if !c.isBlank() {
			hasFeature = hasFeature || ofFeature[column] != nil && ofRegistration[column] == nil
			hasRegistration = hasRegistration || ofRegistration[column] != nil && ofFeature[column] == nil
		}
	}
	if hasRegistration && !hasFeature {
		t.add(t.entryOf(models.Registration, number, nil))
		return
	}
	feature := t.entryOf(models.Feature, number, nil)
	feature.repeatable = true
	t.add(feature)
	if !hasRegistration {
		return
	}
	if feature.id == "" {
		feature.id = models.Quote("$row-" + strconv.Itoa(t.entryCount()))
	}
	registration := t.entryOf(models.Registration, number, func(column int) bool { return ofFeature[column] != nil })
	parent := field{target: t.reader.targets[models.Registration.Index()][models.ColFeatureID], value: feature.id, at: noColumn}
	if at, has := t.columns[models.ColFeatureID]; has {
		parent.at = at
	}
	registration.fields = append(registration.fields, parent)
	for _, name := range []string{models.FieldTeam, models.FieldOwner, models.FieldTags} {
		if inherited := feature.field(name); inherited != nil {
			registration.fields = append(registration.fields, field{inherited.target, inherited.value, inherited.at, true})
		}
	}
	t.add(registration)
}

// noColumn is the position of a field that the row implies without a cell for it.
const noColumn = -1
