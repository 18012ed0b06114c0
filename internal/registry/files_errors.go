package registry

import (
	"context"
	"errors"
	"slices"

	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/models"
)

// fileFaults is all that is wrong with some files.
type fileFaults struct {
	findings  []models.Finding
	conflicts []models.Conflict
}

// isAboutItems reports whether an error lists problems or conflicts of items.
func isAboutItems(err error) bool {
	refusal, isRefusal := errors.AsType[*models.Error](err)
	if !isRefusal {
		return false
	}
	hasItem := func(p models.Problem) bool { return p.Kind != "" }
	return len(refusal.Conflicts) > 0 || slices.ContainsFunc(refusal.Problems, hasItem)
}

// findAllFaults checks as much as could be read of files that cannot be applied. An import would stop at the first
// step that fails, and its author would learn of the errors in several rounds.
func (f fileImport) findAllFaults(ctx context.Context, imported *files.Import) (fileFaults, error) {
	c, err := f.r.read(ctx, f.actor)
	if err != nil {
		return fileFaults{}, err
	}
	resolver := c.newResolver(nil, false)
	edits, err := resolver.resolveAll(imported.OpsToCheck())
	if err != nil {
		return fileFaults{}, err
	}
	imported.Refuse(resolver.problems)
	plan, err := resolver.check(ctx, edits)
	if err != nil {
		return fileFaults{}, err
	}
	problems := slices.Concat(staleFileProblems(resolver.conflicts), plan.Checks)
	return fileFaults{findings: imported.Checks(problems), conflicts: resolver.conflicts}, nil
}

func staleFileProblems(conflicts []models.Conflict) []models.Problem {
	var problems []models.Problem
	for _, conflict := range conflicts {
		report := models.Report{Ref: conflict.Ref()}
		report.Fail(models.CodeStaleFile, "", models.Say(
			"it was changed after this file was exported; export again and repeat your edits, or use the overwrite option to undo that change"))
		problems = append(problems, report.Problems...)
	}
	return problems
}

// refuse returns the error for files that cannot be applied. cause is why their change was refused, or nil.
func (f fileImport) refuse(ctx context.Context, imported *files.Import, cause error) error {
	faults, err := f.findAllFaults(ctx, imported)
	if err != nil {
		return err
	}
	refusal := models.Refuse(models.Invalid, "the files cannot be applied")
	hasErrors := slices.ContainsFunc(faults.findings, models.Finding.IsError)
	if refused, ok := errors.AsType[*models.Error](cause); ok && isAboutItems(refused) {
		refusal.Code = refused.Code
		if !hasErrors { // only saving the change could tell
			problems := slices.Concat(refused.Problems, staleFileProblems(refused.Conflicts))
			faults = fileFaults{findings: imported.Checks(problems), conflicts: refused.Conflicts}
		}
	} else if !hasErrors {
		return cause // such as a plan that has moved
	}
	refusal.Conflicts = faults.conflicts
	for _, finding := range faults.findings {
		finding.Path = finding.Place.Message().String()
		refusal.Problems = append(refusal.Problems, finding.Problem)
	}
	return refusal
}
