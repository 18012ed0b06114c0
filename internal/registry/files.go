package registry

import (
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

// fileImport is some files that an actor has uploaded.
type fileImport struct {
	r       *Registry
	actor   state.Actor
	inputs  []models.File
	options models.ImportOptions
}

// read turns the files into operations, if the actor may take the action.
func (f fileImport) read(ctx context.Context, action auth.Action) (*files.Import, error) {
	if err := f.r.adopter.syncColumnsFor(ctx, f.actor, action); err != nil {
		return nil, err
	}
	published, err := f.r.browse.Catalog(ctx, f.actor, state.Latest)
	if err != nil {
		return nil, err
	}
	if len(f.inputs) == 0 {
		return nil, models.RefuseField("file", "choose a file to import")
	}
	described := f.r.browse.DescribeForFiles(published)
	return budget.ReadUpload(ctx, func(memory int64) (*files.Import, error) {
		return files.Read(f.inputs, described, f.options, memory)
	})
}

// title names the change that the files open.
func (f fileImport) title() string {
	if f.options.Title != "" {
		return f.options.Title
	}
	title := "Import " + models.Clip(path.Base(f.inputs[0].Name), models.MaxTitleChars/2)
	if len(f.inputs) > 1 {
		title += " and other files"
	}
	return title
}

// PlanFiles works out what files would do, and saves nothing. Whatever is wrong in
// them is among the plan's checks, with its row and column, and is not an error.
func (r *Registry) PlanFiles(
	ctx context.Context, actor state.Actor, inputs []models.File, options models.ImportOptions,
) (*models.FilePlan, error) {
	upload := fileImport{r: r, actor: actor, inputs: inputs, options: options}
	imported, err := upload.read(ctx, auth.Read)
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
		result.Seen = plan.Seen
		plan.Checks = append(plan.Checks, r.drift.warningsFor(plan.Edits)...)
	case isRefusal && len(refusal.Problems)+len(refusal.Conflicts) > 0:
		plan.Checks = slices.Concat(refusal.Problems, staleFileProblems(refusal.Conflicts))
		result.Conflicts = append(result.Conflicts, refusal.Conflicts...)
	default:
		return nil, err
	}
	result.Checks = imported.Checks(plan.Checks)
	return result, nil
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

// ImportFiles opens the change that files ask for, or finds the one that they opened
// before. A refusal's problems have their place in the files as their Path.
func (r *Registry) ImportFiles(
	ctx context.Context, actor state.Actor, inputs []models.File, options models.ImportOptions,
) (*models.Imported, error) {
	upload := fileImport{r: r, actor: actor, inputs: inputs, options: options}
	imported, err := upload.read(ctx, auth.Propose)
	if err != nil {
		return nil, err
	}
	if imported.Failed() {
		return nil, refuseFiles(models.Invalid, imported.Checks(nil), nil)
	}
	proposal := models.Proposal{Title: upload.title(), Description: options.Description, Ops: imported.Ops}
	change, err := r.Import(ctx, actor, proposal)
	if err != nil {
		return explainByFile(imported, err)
	}
	checks := slices.Concat(change.Checks, r.drift.warningsFor(change.Edits))
	return &models.Imported{Change: &change.Change, Checks: imported.Checks(checks)}, nil
}

// explainByFile gives the problems of a refused import their places in the files. Files that would
// change nothing are no error: they open no change.
func explainByFile(imported *files.Import, err error) (*models.Imported, error) {
	refusal, refused := errors.AsType[*models.Error](err)
	if !refused {
		return nil, err
	}
	switch {
	case len(refusal.Conflicts) > 0:
		return nil, refuseFiles(refusal.Code, imported.Checks(staleFileProblems(refusal.Conflicts)), refusal.Conflicts)
	case slices.ContainsFunc(refusal.Problems, func(p models.Problem) bool { return p.Kind != "" }):
		return nil, refuseFiles(refusal.Code, imported.Checks(refusal.Problems), nil)
	case slices.ContainsFunc(refusal.Problems, func(p models.Problem) bool { return p.Code == models.CodeNoChange }):
		return &models.Imported{Checks: imported.Checks(nil)}, nil
	}
	return nil, err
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
