package files

import (
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/featreg/featreg/models"
)

// membership is a row's word that a feature set holds its registration.
type membership struct {
	set string
	// member is the row's registration or, if it has none, its feature.
	member *entry
	column int
}

func (m membership) place() models.Place { return m.member.section.cell(m.member.row, m.column) }

// setColumn returns the position of [setHeading]. It counts only in a table of features or registrations.
func (l layout) setColumn() (at int, has bool) {
	at, has = l.columns[setHeading]
	return at, has && (l.kinds[0] == models.Feature || l.kinds[0] == models.Registration)
}

// setNames is what a cell under [setHeading] holds: names with commas between them, as tags have.
var setNames = &target{name: string(models.FeatureSet), shape: shapeTags}

// readMemberships notes the feature sets that the current row names. member is the entry that was added last.
func (t *tableReader) readMemberships(member *entry) {
	column, has := t.setColumn()
	if !has {
		return
	}
	before := len(t.memberships)
	names, _ := t.readCell(member.row, column, setNames)
	for name := range names.Elements() {
		if set := norm.NFC.String(strings.TrimSpace(name.Text())); set != "" && !t.stopped() {
			t.memberships = append(t.memberships, membership{set: set, member: member, column: column})
			t.keep(1, 0)
			t.reserve(cellBytes)
		}
	}
	if len(t.memberships) == before {
		t.rowsInNoSet = append(t.rowsInNoSet, int64(member.row))
	}
}

// warnOfRowsInNoSet is for a sheet that names its feature set only on the first row, and means all of them.
func (t *tableReader) warnOfRowsInNoSet() {
	if len(t.rowsInNoSet) > 0 {
		why := models.Say("these rows name no feature set, so they join none: %s", models.ListIDs(t.rowsInNoSet))
		t.warn(t.section.cell(0, t.columns[setHeading]), why)
	}
}
