package registry

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/files"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

func (r *Registry) readFiles(ctx context.Context, actor state.Actor, action auth.Action, inputs []models.File, options models.ImportOptions) (*files.Import, error) {
	if err := r.prepare(ctx, actor, action); err != nil {
		return nil, err
	}
	published, err := r.browse.Catalog(ctx, actor, state.Latest)
	if err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return nil, models.RefuseField("file", "choose a file to import")
	}
	described := r.browse.DescribeForFiles(published)
	return budget.ReadUpload(ctx, func(memory int64) (*files.Import, error) {
		return files.Read(inputs, described, options, memory)
	})
}

// PlanFiles works out what files would do, and saves nothing. Whatever is wrong in
// them is among the plan's checks, with its row and column, and is not an error.
func (r *Registry) PlanFiles(ctx context.Context, actor state.Actor, inputs []models.File, options models.ImportOptions) (*models.FilePlan, error) {
	imported, err := r.readFiles(ctx, actor, auth.Read, inputs, options)
	if err != nil {
		return nil, err
	}
	plan, err := r.Plan(ctx, actor, imported.Ops)
	result := &models.FilePlan{
		Revision: r.replica.View().Catalog.Revision, Tally: models.TallyOf(plan.Edits),
		Edits: append([]models.Edit{}, plan.Edits...), Conflicts: []models.Conflict{},
	}
	refusal, isRefusal := errors.AsType[*models.Error](err)
	switch {
	case err == nil:
		result.Revision = plan.Revision
		plan.Checks = append(plan.Checks, r.driftWarnings(plan.Edits)...)
	case isRefusal && len(refusal.Problems)+len(refusal.Conflicts) > 0:
		plan.Checks = slices.Concat(refusal.Problems, staleFileProblems(refusal.Conflicts))
		result.Conflicts = append(result.Conflicts, refusal.Conflicts...)
	default:
		return nil, err
	}
	result.Checks = imported.Checks(plan.Checks)
	return result, nil
}

// driftWarnings names the edits that could not be published, going by the last scan.
func (r *Registry) driftWarnings(edits []models.Edit) []models.Problem {
	var problems []models.Problem
	for _, conflict := range r.drift.conflictsWith(edits) {
		report := models.Report{Ref: conflict.Ref()}
		report.Warn(models.CodeDrifted, "", models.Say("its row was edited with SQL; adopt that drift or put it back before publishing"))
		problems = append(problems, report.Problems...)
	}
	return problems
}

func staleFileProblems(conflicts []models.Conflict) []models.Problem {
	var problems []models.Problem
	for _, conflict := range conflicts {
		report := models.Report{Ref: conflict.Ref()}
		report.Fail(models.CodeStaleFile, "",
			models.Say("it was changed after this file was exported; export again and repeat your edits, or use the overwrite option to undo that change"))
		problems = append(problems, report.Problems...)
	}
	return problems
}

// ImportFiles opens the change that files ask for, or finds the one that they opened
// before. A refusal's problems have their place in the files as their Path.
func (r *Registry) ImportFiles(ctx context.Context, actor state.Actor, inputs []models.File, options models.ImportOptions) (*models.Imported, error) {
	imported, err := r.readFiles(ctx, actor, auth.Propose, inputs, options)
	if err != nil {
		return nil, err
	}
	if imported.Failed() {
		return nil, refuseFiles(models.Invalid, imported.Checks(nil), nil)
	}
	change, err := r.Import(ctx, actor, models.Proposal{
		Title: cmp.Or(options.Title, importTitle(inputs)), Description: options.Description, Ops: imported.Ops,
	})
	refusal, isRefusal := errors.AsType[*models.Error](err)
	switch {
	case err == nil:
		return &models.Imported{Change: &change.Change, Checks: imported.Checks(append(change.Checks, r.driftWarnings(change.Edits)...))}, nil
	case !isRefusal:
	case len(refusal.Conflicts) > 0:
		return nil, refuseFiles(refusal.Code, imported.Checks(staleFileProblems(refusal.Conflicts)), refusal.Conflicts)
	case slices.ContainsFunc(refusal.Problems, func(p models.Problem) bool { return p.Kind != "" }):
		return nil, refuseFiles(refusal.Code, imported.Checks(refusal.Problems), nil)
	case slices.ContainsFunc(refusal.Problems, func(p models.Problem) bool { return p.Code == models.CodeNoChange }):
		return &models.Imported{Checks: imported.Checks(nil)}, nil
	}
	return nil, err
}

func importTitle(inputs []models.File) string {
	title := "Import " + models.Clip(path.Base(inputs[0].Name), models.MaxTitleChars/2)
	if len(inputs) > 1 {
		title += " and other files"
	}
	return title
}

func refuseFiles(code models.ErrorCode, findings []models.Finding, conflicts []models.Conflict) error {
	refusal := models.Refuse(code, "the files cannot be applied")
	refusal.Conflicts = conflicts
	for _, finding := range findings {
		finding.Path = finding.Place.Message().String()
		refusal.Problems = append(refusal.Problems, finding.Problem)
	}
	return refusal
}
