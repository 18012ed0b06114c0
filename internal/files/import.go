package files

import (
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/models"
)

// Import is what some files ask for.
type Import struct {
	// Ops is empty if a finding is an error.
	Ops []models.Op
	// Findings are the faults of the files themselves, as opposed to those of their items.
	Findings []models.Finding

	// opsToCheck is Ops, or with errors as much of them as could be read.
	opsToCheck []models.Op
	// rows holds every entry, whatever has become of it.
	rows []*entry
	// entries holds the entry that each put came from, in the order of Ops. The deletes follow the puts.
	entries []*entry
	byRef   map[models.Ref]*entry
}

// Failed reports whether the files could not be read.
func (im *Import) Failed() bool { return hasError(im.Findings) }

// OpsToCheck returns as much of the operations as could be read, whatever the errors, so that the registry's checks
// can report in the same round. They are never to be applied.
func (im *Import) OpsToCheck() []models.Op { return im.opsToCheck }

// Refuse adds to the findings the problems of values that the registry could not take.
func (im *Import) Refuse(problems []models.Problem) {
	im.Findings = append(im.Findings, im.locateAll(problems)...)
	for _, problem := range problems {
		e := im.entryWith(problem)
		if e == nil {
			continue
		}
		e.faulty = true
		if refused := e.field(problem.Field); refused != nil {
			refused.value = ""
		}
	}
}

// locateAll leaves out the problems that may only follow from an error that has been reported.
func (im *Import) locateAll(problems []models.Problem) []models.Finding {
	var findings []models.Finding
	for _, problem := range problems {
		if e := im.entryWith(problem); e == nil || !e.faulty || e.standsAlone(problem) {
			findings = append(findings, im.Locate(problem))
		}
	}
	return findings
}

// standsAlone reports whether a problem of a faulty entry lies in a value that was read well.
func (e *entry) standsAlone(problem models.Problem) bool {
	if problem.Code == models.CodeDuplicate || problem.Code == models.CodeMaskWithoutValue {
		return false // the entry may only seem to be a new item
	}
	column, _, _ := strings.Cut(problem.Field, ".")
	return e.given(problem.Field) != "" || e.given(column) != ""
}

// Checks returns the files' own findings and the located problems of their ops, errors first.
func (im *Import) Checks(problems []models.Problem) []models.Finding {
	all := slices.Concat(im.Findings, im.locateAll(problems))
	checks := make([]models.Finding, 0, len(all))
	var warnings []models.Finding
	for _, finding := range all {
		if finding.IsError() {
			checks = append(checks, finding)
		} else {
			warnings = append(warnings, finding)
		}
	}
	return append(checks, warnings...)
}

// Locate finds the place in the files that causes a problem with the ops.
func (im *Import) Locate(problem models.Problem) models.Finding {
	e := im.entryWith(problem)
	if e == nil {
		return models.Finding{Problem: problem}
	}
	var field string
	switch {
	case problem.Field != "":
		field = problem.Field
	case strings.HasSuffix(problem.Path, "].id"):
		field = e.kind.Spec().Key
	default:
		_, field, _ = strings.Cut(problem.Path, ".value.")
	}
	return models.Finding{Problem: problem, Place: e.place(field)}
}

// entryWith returns the entry that has a problem, or nil. It goes by a path such as "ops[2].id" if the
// problem has one, and else by the problem's item.
func (im *Import) entryWith(problem models.Problem) *entry {
	if rest, ok := strings.CutPrefix(problem.Path, "ops["); ok {
		digits, _, _ := strings.Cut(rest, "]")
		index, err := strconv.Atoi(digits)
		if err == nil && index >= 0 && index < len(im.entries) {
			return im.entries[index]
		}
	}
	return im.byRef[problem.Ref()]
}
