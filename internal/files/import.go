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

	// entries holds the entry that each put came from, in the order of Ops. The deletes follow the puts.
	entries []*entry
	byRef   map[models.Ref]*entry
}

// Failed reports whether the files could not be read.
func (im *Import) Failed() bool { return hasError(im.Findings) }

// Checks returns the files' own findings and the located problems of their ops, errors first.
func (im *Import) Checks(problems []models.Problem) []models.Finding {
	all := slices.Clone(im.Findings)
	for _, problem := range problems {
		all = append(all, im.Locate(problem))
	}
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
