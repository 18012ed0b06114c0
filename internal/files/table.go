package files

import (
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// tableReader reads the rows below one header.
type tableReader struct {
	*reader
	layout
	section *section
	// columnTargets gives, by kind and column, what a cell sets. It is nil where that is nothing.
	columnTargets [models.KindCount][]*target
	// warned marks the columns that have been reported as ignored.
	warned map[int]bool
	// cells is the current row, by column.
	cells []cell
	// rowsInNoSet are the numbers of the rows that are blank under [setHeading].
	rowsInNoSet []int64
}

// readTable reads rows as CSV and xlsx both have them. It reports whether they have a header.
func (r *reader) readTable(sec *section, rows []row) (hasHeader bool) {
	at, named := r.findHeader(rows)
	if named == 0 {
		return false
	}
	t := &tableReader{reader: r, section: sec, layout: layout{columns: map[string]int{}}, warned: map[int]bool{}}
	ok := t.readHeader(rows[at])
	if !ok {
		return true // it has a header, whose fault has been reported
	}
	t.kinds = t.inferKinds()
	if t.kinds == nil {
		return false
	}
	_, sec.onboards = t.setColumn()
	t.assignColumns(rows[at].number)
	for _, next := range rows[at+1:] {
		if r.stopped() {
			break
		}
		t.readRow(next)
	}
	t.warnOfRowsInNoSet()
	return true
}

// readHeader finds the column of each field. It returns false after reporting a fault.
func (t *tableReader) readHeader(header row) bool {
	width := header.lastColumn() + 1
	if width > maxColumns {
		t.exceed(models.Refuse(models.TooLarge, "a table can have up to %s columns", maxColumns))
		return false
	}
	t.section.headings = make([]string, width)
	t.cells = make([]cell, width)
	for _, c := range header.cells {
		if object, found := noteInHeading(c.text); found {
			t.readNote(t.section, object, t.section.cell(header.number, c.column))
			continue
		}
		t.section.headings[c.column] = clip(strings.TrimSpace(c.text))
		name := t.nameOf(c.text)
		if earlier, twice := t.columns[name]; twice {
			why := models.Say("columns %s and %s both hold %s; remove one",
				columnLetters(earlier), columnLetters(c.column), name)
			t.fail(t.section.place(header.number), why)
			t.warned[c.column] = true
		} else if name != "" {
			t.columns[name] = c.column
		}
	}
	return true
}

// assignColumns decides what each column sets on each of the table's kinds.
func (t *tableReader) assignColumns(headerRow int) {
	for _, kind := range t.kinds {
		targets := make([]*target, len(t.cells))
		for name, column := range t.columns {
			if kind != models.Registration || !t.hasAny(registrationPrefix+name) {
				targets[column] = t.targets[kind.Index()][name]
			}
		}
		t.columnTargets[kind.Index()] = targets
		// A table of mixed kinds counts as a list only of those whose id and JSON column it has.
		spec := kind.Spec()
		t.section.lists[kind.Index()] = !t.hasAny(kindHeading) || (t.hasAny(spec.Key) && t.hasAny(spec.Config))
	}
	key := t.kinds[0].Spec().Key
	isSurrogate := func(heading string) bool { return fold(heading) == surrogateID }
	if !t.hasAny(key) && slices.ContainsFunc(t.section.headings, isSurrogate) {
		t.fail(t.section.place(headerRow), notTheKey(key))
	}
}

func (t *tableReader) readRow(next row) {
	if next.isTotals() {
		t.skip(t.section.place(next.number), models.Say(
			"this looks like a row of totals; remove it, or put quotes around its first word inside the cell"))
		return
	}
	clear(t.cells)
	for _, c := range next.cells {
		if c.column < len(t.cells) {
			t.cells[c.column] = c
		}
		if !c.isBlank() && !t.isRead(c.column) && !t.isRowNumber(c) {
			t.ignore(next.number, c.column)
		}
	}
	if at, has := t.columns[refersToField]; has && t.cells[at].text != "" {
		t.section.refersTo = append(t.section.refersTo, t.cells[at].text)
	}
	switch {
	case t.hasAny(kindHeading):
		t.readMixedRow(next.number)
	case len(t.kinds) == 1:
		only := t.entryOf(t.kinds[0], next.number, nil)
		t.add(only)
		t.readMemberships(only)
	default:
		t.readMemberships(t.readFeatureRow(next.number))
	}
}

// isRead reports whether a column means something for any of the table's kinds.
func (t *tableReader) isRead(column int) bool {
	if column >= len(t.cells) {
		return false
	}
	if at, has := t.columns[kindHeading]; has && at == column {
		return true
	}
	if at, has := t.setColumn(); has && at == column {
		return true
	}
	isTargetOf := func(kind models.Kind) bool { return t.columnTargets[kind.Index()][column] != nil }
	return slices.ContainsFunc(t.kinds, isTargetOf)
}

// isRowNumber recognises the index that pandas writes before the first column, under no heading.
func (t *tableReader) isRowNumber(c cell) bool {
	hasHeading := func(heading string) bool { return heading != "" }
	if c.column >= len(t.cells) || slices.ContainsFunc(t.section.headings[:c.column+1], hasHeading) {
		return false
	}
	return wholeWithPoint.MatchString(strings.TrimSpace(c.text))
}

// ignore reports a cell that sets nothing. People keep notes in columns of their own,
// but a cell under no heading was usually pushed there by a stray separator.
func (t *tableReader) ignore(number, column int) {
	place := t.section.cell(number, column)
	if column >= len(t.cells) || t.section.headings[column] == "" {
		why := models.Say(
			"this cell is under no heading; give its column one, or put quotes around a value that holds the separator")
		t.fail(place, why)
		return
	}
	if !t.warned[column] {
		t.warned[column] = true
		place.Row = 0 // it is about the whole column
		t.warn(place, models.Say("this column is not a field of these items, so it is ignored"))
	}
}

// entryOf reads the current row's cells for a kind. skip, which may be nil, picks columns to leave out.
func (t *tableReader) entryOf(kind models.Kind, number int, skip func(column int) bool) *entry {
	e := &entry{kind: kind, section: t.section, row: number, fields: make([]field, 0, min(len(t.columns), 16))}
	for column, target := range t.columnTargets[kind.Index()] {
		if target == nil || target.shape == shapeIgnored || target.shape == shapeLabels {
			continue
		}
		if skip != nil && skip(column) {
			continue
		}
		value, ok := t.readCell(number, column, target)
		if !ok {
			e.noteFault(target)
		}
		e.fields = append(e.fields, field{target: target, value: value, at: column})
	}
	return e
}

// readCell returns the value of a cell of the current row. It is "" if the cell is blank, or faulty and so not ok.
func (t *tableReader) readCell(number, column int, target *target) (value models.JSON, ok bool) {
	if t.cells[column].text == "" {
		return "", true
	}
	value, why := target.fromCell(t.cells[column])
	if !why.IsZero() {
		t.fail(t.section.cell(number, column), why)
	}
	return value, why.IsZero()
}

func (t *tableReader) readMixedRow(number int) {
	at := t.columns[kindHeading]
	kind, ok := kindNamed(t.cells[at].text)
	if !ok {
		why := models.Say("%q is not datasource, feature, registration or featureset", clip(t.cells[at].text))
		t.skip(t.section.cell(number, at), why)
		return
	}
	for column, c := range t.cells {
		isOfOtherKind := column != at && t.columnTargets[kind.Index()][column] == nil
		if isOfOtherKind && !c.isBlank() && t.isRead(column) {
			why := models.Say("a %s has no such field; leave the cell blank", kind.Noun())
			t.fail(t.section.cell(number, column), why)
		}
	}
	t.add(t.entryOf(kind, number, nil))
}

// readFeatureRow reads a feature and its registration. A field that both have is the
// feature's. A row may lack either: a LOCAL_FILL registration has no feature.
// It returns the registration, or else the feature.
func (t *tableReader) readFeatureRow(number int) *entry {
	hasFeature := t.fillsOwnColumn(models.Feature, models.Registration)
	hasRegistration := t.fillsOwnColumn(models.Registration, models.Feature)
	if hasRegistration && !hasFeature {
		registration := t.entryOf(models.Registration, number, nil)
		t.add(registration)
		return registration
	}
	feature := t.entryOf(models.Feature, number, nil)
	feature.repeatable = true
	t.add(feature)
	if !hasRegistration {
		return feature
	}
	t.givePlaceholder(feature)
	registration := t.registrationOf(feature, number)
	t.add(registration)
	return registration
}

// givePlaceholder lets others refer to the entry that was added last, if it has no id.
func (t *tableReader) givePlaceholder(e *entry) {
	if e.id == "" {
		e.id = models.Quote("$row-" + strconv.Itoa(t.entryCount()))
	}
}

// fillsOwnColumn reports whether the current row has a value in a column of one kind that another lacks.
func (t *tableReader) fillsOwnColumn(kind, other models.Kind) bool {
	ofKind := t.columnTargets[kind.Index()]
	ofOther := t.columnTargets[other.Index()]
	for column, c := range t.cells {
		if ofKind[column] != nil && ofOther[column] == nil && !c.isBlank() {
			return true
		}
	}
	return false
}

// registrationOf reads the registration on a feature's row. A new one gets the feature's team, owner and tags.
func (t *tableReader) registrationOf(feature *entry, number int) *entry {
	belongsToFeature := func(column int) bool { return t.columnTargets[models.Feature.Index()][column] != nil }
	registration := t.entryOf(models.Registration, number, belongsToFeature)

	parentTarget := t.targets[models.Registration.Index()][models.ColFeatureID]
	parent := field{target: parentTarget, value: feature.id, at: noColumn}
	if at, has := t.columns[models.ColFeatureID]; has {
		parent.at = at
	}
	registration.fields = append(registration.fields, parent)

	for _, name := range []string{models.FieldTeam, models.FieldOwner, models.FieldTags} {
		if given := feature.field(name); given != nil {
			inherited := *given
			inherited.onlyIfNew = true
			registration.fields = append(registration.fields, inherited)
		}
	}
	return registration
}

// noColumn is the position of a field that the row implies without a cell for it.
const noColumn = -1
