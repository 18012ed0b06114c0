package registry

import (
	"slices"
	"sync"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// verdict is what the rules say of some edits, given one catalog. It is immutable.
type verdict struct {
	masked    []models.Edit
	checks    []models.Problem // errors first, with paths by the order of the edits
	conflicts []models.Conflict
	// mapFuncs are the edits that give a registration another map_func.
	mapFuncs    []models.Edit
	demands     demands
	staging     staging
	dependences dependences
	// references are what the edits assume of rows that they do not write.
	references references
}

// judge checks a change's edits against the call's catalog. It never reads the three tables, so none of the
// site's locks can hold it up; a [referenceCheck] does that.
func (c *call) judge(change *store.Change, edits []models.Edit) (*verdict, error) {
	key := verdictKey{
		fingerprint: change.Fingerprint, restores: change.Restores, stamp: c.Stamp, tables: c.r.replica.Tables(),
	}
	return state.CachedWithRoom(c.r.verdicts, key, c.RoomFor(len(edits)), func() (*verdict, error) {
		return c.judgeEdits(edits, change.Restores)
	})
}

// requireSound refuses edits that cannot go to review or be published, by the catalog or by the tables as they are.
// positions says which operation of the request is about each item, and may be nil.
func (tx *txn) requireSound(change *store.Change, edits []models.Edit, positions map[models.Ref]int) error {
	v, err := tx.judge(change, edits)
	if err != nil {
		return err
	}
	v, err = tx.withBrokenReferences(v, edits)
	if err != nil {
		return err
	}
	return v.refusal(positions)
}

// withBrokenReferences returns a verdict that also fails for each reference that SQL has broken.
// That is never cached, because the tables can change at any time.
func (tx *txn) withBrokenReferences(v *verdict, edits []models.Edit) (*verdict, error) {
	broken, err := tx.referenceCheck(v, edits).run(tx.DB)
	if err != nil {
		return nil, err
	}
	if len(broken) == 0 {
		return v, nil
	}
	return &verdict{masked: v.masked, checks: firstOfEach(slices.Concat(v.checks, broken)), conflicts: v.conflicts}, nil
}

// judgeEdits is judge for edits that have not been saved. restores is the revision that a revert goes back to, or 0.
func (c *call) judgeEdits(edits []models.Edit, restores int64) (*verdict, error) {
	restored, err := c.CatalogAt(restores)
	if err != nil {
		return nil, err
	}
	// A problem is no news if the revision being restored had it, or the tables have it now.
	drifted := sync.OnceValue(func() *catalog.Catalog { return c.Catalog.Apply(0, foundRows(edits)) })
	isOld := func(p models.Problem) bool {
		return slices.ContainsFunc(restored.Problems(p.Ref()), p.Same) ||
			slices.ContainsFunc(drifted().Problems(p.Ref()), p.Same)
	}
	after, checks := c.Catalog.Check(edits, isOld)
	schema := c.r.replica.Schema()
	v := &verdict{
		masked:     models.MaskEdits(edits),
		demands:    demandsOf(c.Catalog, after, edits),
		references: referencesOf(edits, c.Catalog, schema, c.r.replica.Assumptions()),
	}
	positions := make(map[models.Ref]int, len(edits))
	for i, edit := range edits {
		table := schema.Table(edit.Kind)
		positions[edit.Ref()] = i
		checks = append(checks, tables.CheckFit(table, edit)...)
		checks = append(checks, checkSharedID(table, edit)...)
		if c.wasPublishedSince(edit) {
			v.conflicts = append(v.conflicts, models.ConflictOf(edit, c.Catalog.Unmasked(edit.Ref()), false))
		}
		if takesUpMapFunc(edit) {
			v.mapFuncs = append(v.mapFuncs, edit)
		}
	}
	v.checks = locate(firstOfEach(checks), positions)
	return v, nil
}

// checkSharedID refuses to write a row whose id other rows have too.
func checkSharedID(table *models.Table, edit models.Edit) []models.Problem {
	stored := edit.Stored()
	if stored == nil || stored.Copies == 0 {
		return nil
	}
	if !edit.RetypesSecret() && table.SameRow(stored, edit.After) {
		return nil
	}
	report := models.Report{Ref: edit.Ref()}
	report.Fail(models.CodeSharedID, "", models.SharedID(stored))
	return report.Problems
}

// foundRows returns the edits that put the drift that edits settle into a catalog.
func foundRows(edits []models.Edit) []models.Edit {
	var found []models.Edit
	for _, edit := range edits {
		if edit.Drift != nil {
			found = append(found, models.Edit{Kind: edit.Kind, ID: edit.ID, After: edit.Drift.Item})
		}
	}
	return found
}

// firstOfEach puts errors first, and keeps one error a field: "source_id is required"
// says enough without its column being NOT NULL too.
func firstOfEach(problems []models.Problem) []models.Problem {
	type place struct {
		models.Ref
		field string
	}
	seen := map[place]bool{}
	var errs, warnings []models.Problem
	for _, problem := range problems {
		if !problem.IsError() {
			warnings = append(warnings, problem)
			continue
		}
		at := place{Ref: problem.Ref(), field: problem.Field}
		if !seen[at] {
			seen[at] = true
			errs = append(errs, problem)
		}
	}
	return append(errs, warnings...)
}

// locate returns a copy of problems whose paths point at the operations at those positions.
func locate(problems []models.Problem, positions map[models.Ref]int) []models.Problem {
	located := append([]models.Problem{}, problems...)
	for i := range located {
		if position, ok := positions[located[i].Ref()]; ok {
			located[i].Path = models.OpPath(position, located[i].Field)
		}
	}
	return located
}

// allChecks adds to a verdict's checks the warnings that depend on more than the catalog.
func (c *call) allChecks(v *verdict) ([]models.Problem, error) {
	warnings, err := c.checkMapFuncs(v.mapFuncs)
	if err != nil {
		return nil, err
	}
	demanded, err := c.checkDemands(v.demands)
	if err != nil {
		return nil, err
	}
	all := append([]models.Problem{}, v.checks...)
	all = append(all, demanded...)
	return append(all, warnings...), nil
}

// refusal returns why the edits cannot go to review or be published, or nil.
func (v *verdict) refusal(positions map[models.Ref]int) error {
	switch {
	case len(v.conflicts) > 0:
		return conflictError(v.conflicts)
	case len(v.masked) == 0:
		refusal := models.RefuseField("ops", "the change would change nothing")
		refusal.Problems[0].Code = models.CodeNoChange
		return refusal
	case models.HasError(v.checks):
		return &models.Error{
			Code:     models.Invalid,
			Message:  models.Say("the change fails its checks"),
			Problems: locate(v.checks, positions),
		}
	}
	return nil
}

// conflictError returns nil if there are no conflicts.
func conflictError(conflicts []models.Conflict) error {
	if len(conflicts) == 0 {
		return nil
	}
	return &models.Error{
		Code:      models.Conflicting,
		Message:   conflictMessage(conflicts),
		Conflicts: conflicts[:min(len(conflicts), maxReported)],
	}
}

func conflictMessage(conflicts []models.Conflict) models.Message {
	subject := firstOfMany(conflicts[0].Ref().Message(), len(conflicts))
	if conflicts[0].Drifted {
		return models.Say("%s was edited with SQL; adopt that drift or put it back first", subject)
	}
	return models.Say("%s has changed since the author saw it; bring the change up to date", subject)
}

// firstOfMany names the first of count things, and says how many more there are.
func firstOfMany(first models.Message, count int) models.Message {
	if count == 1 {
		return first
	}
	return models.Say("%s (and %s more)", first, count-1)
}
