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
	"github.com/featreg/featreg/internal/store"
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
	c, err := f.r.read(ctx, f.actor)
	if err != nil {
		return nil, err
	}
	described := f.r.browse.DescribeForFiles(ctx, f.actor, published)
	described.AuthorTeams = c.ProposableTeams()
	described.NewItemsTeam = teamOfNewItems(described.AuthorTeams)
	described.Teams = c.Directory.Teams()
	described.PastIDs = func(kind models.Kind, ids models.IDRange) ([]int64, error) {
		return store.PublishedIDs(c.DB, kind, ids)
	}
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
	if imported.Failed() {
		return upload.failedPlan(ctx, imported)
	}
	plan, err := r.Plan(ctx, actor, imported.Ops)
	if isAboutItems(err) {
		return upload.failedPlan(ctx, imported)
	}
	if err != nil {
		return nil, err
	}
	result := &models.FilePlan{
		Revision:  plan.Revision,
		Tally:     models.TallyOf(plan.Edits),
		Edits:     append([]models.Edit{}, plan.Edits...),
		Checks:    imported.Checks(slices.Concat(plan.Checks, r.drift.warningsFor(plan.Edits))),
		Conflicts: []models.Conflict{},
		Seen:      plan.Seen,
	}
	result.Matched, result.Matches = imported.Matches(plan.Edits)
	return result, nil
}

// failedPlan is that of files which give no edits. It has only their faults.
func (f fileImport) failedPlan(ctx context.Context, imported *files.Import) (*models.FilePlan, error) {
	faults, err := f.findAllFaults(ctx, imported)
	if err != nil {
		return nil, err
	}
	return &models.FilePlan{
		Revision:  f.r.replica.View().Catalog.Revision,
		Edits:     []models.Edit{},
		Checks:    faults.findings,
		Conflicts: append([]models.Conflict{}, faults.conflicts...),
	}, nil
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
		return nil, upload.refuse(ctx, imported, nil)
	}
	proposal := models.Proposal{Title: upload.title(), Description: options.Description, Ops: imported.Ops}
	change, err := r.Import(ctx, actor, proposal)
	switch {
	case isAboutItems(err), models.CodeOf(err) == models.Conflicting:
		return nil, upload.refuse(ctx, imported, err)
	case isNoChange(err):
		return &models.Imported{Checks: imported.Checks(nil)}, nil
	case err != nil:
		return nil, err
	}
	checks := slices.Concat(change.Checks, r.drift.warningsFor(change.Edits))
	return &models.Imported{Change: &change.Change, Checks: imported.Checks(checks)}, nil
}

// isNoChange reports whether a change was refused because it would change nothing. For files that is no error.
func isNoChange(err error) bool {
	refusal, refused := errors.AsType[*models.Error](err)
	saysSo := func(p models.Problem) bool { return p.Code == models.CodeNoChange }
	return refused && slices.ContainsFunc(refusal.Problems, saysSo)
}
