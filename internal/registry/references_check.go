package registry

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// maxPreviews is how many checks for pages and plans may run at once. It leaves most of the
	// connections that may wait for a lock to publishes.
	maxPreviews = 3
	// previewPatience is how long such a check waits for its turn.
	previewPatience = 2 * time.Second
)

// codeUnchecked warns that the tables could not be asked about a change's references.
const codeUnchecked models.ProblemCode = "references_unchecked"

// referenceCheck asks the three tables whether what some edits assume of them holds.
type referenceCheck struct {
	replica   *state.Replica
	previews  *semaphore.Weighted
	published *catalog.Catalog
	edits     []models.Edit
	assumed   references
}

func (c *call) referenceCheck(v *verdict, edits []models.Edit) *referenceCheck {
	return &referenceCheck{
		replica: c.r.replica, previews: c.r.previews, published: c.Catalog, edits: edits, assumed: v.references,
	}
}

// preview adds the broken references to checks that are only shown. It must run outside a write. It waits for
// a locked table only briefly, and then warns that it could not look.
func (check *referenceCheck) preview(ctx context.Context, checks []models.Problem) []models.Problem {
	first, assumes := check.assumed.first()
	if !assumes {
		return checks
	}
	broken, err := check.runBriefly(ctx)
	if err != nil {
		return append(checks, check.uncheckedWarning(ctx, first, err))
	}
	if len(broken) == 0 {
		return checks
	}
	return firstOfEach(slices.Concat(checks, broken))
}

func (check *referenceCheck) runBriefly(ctx context.Context) (broken []models.Problem, err error) {
	waiting, cancel := context.WithTimeout(ctx, previewPatience)
	defer cancel()
	if err := check.previews.Acquire(waiting, 1); err != nil {
		return nil, fmt.Errorf("wait for other checks of references: %w", err)
	}
	defer check.previews.Release(1)
	err = check.replica.DB().TryLocks(ctx, func(conn *gorm.DB) (err error) {
		broken, err = check.run(conn)
		return err
	})
	return broken, err
}

func (check *referenceCheck) uncheckedWarning(ctx context.Context, position int, cause error) models.Problem {
	why := models.Say("its references could not be checked against the tables just now; the publish checks them again")
	if refusal, refused := errors.AsType[*models.Error](cause); refused {
		why = refusal.Message
	} else if ctx.Err() == nil {
		check.replica.Log().WarnContext(ctx, "cannot check references", "error", cause)
	}
	warning := check.problemAt(position, codeUnchecked, "", why)
	warning.Severity = models.SeverityWarning
	return warning
}

// run returns the broken references. It costs no query for edits that neither delete nor refer anew.
// It locks no row: SQL that commits later could as well have run after the publish, and a lock on a
// whole table would let any forgotten transaction stop every delete.
func (check *referenceCheck) run(db *gorm.DB) ([]models.Problem, error) {
	var problems []models.Problem
	for _, kind := range models.Kinds() {
		used, err := check.stillUsed(db, kind)
		if err != nil {
			return nil, explainTableLock(err, kind.Spec().Child)
		}
		gone, err := check.goneParents(db, kind)
		if err != nil {
			return nil, explainTableLock(err, kind)
		}
		problems = slices.Concat(problems, used, gone)
	}
	return problems, nil
}

// explainTableLock adds to a lock timeout a refusal that names the table. It returns any other error as it is.
func explainTableLock(err error, kind models.Kind) error {
	if !database.IsLockTimeout(err) {
		return err
	}
	refusal := models.Refuse(models.Unavailable,
		"another transaction holds a lock on %s, so featreg cannot check the change's references",
		kind.Spec().Table)
	return fmt.Errorf("%w: %w", refusal, err)
}

// stillUsed reports each deleted row that a row written with SQL refers to.
func (check *referenceCheck) stillUsed(db *gorm.DB, kind models.Kind) ([]models.Problem, error) {
	deleted := check.assumed.deleted[kind]
	if len(deleted) == 0 {
		return nil, nil
	}
	child := kind.Spec().Child
	rows, err := check.replica.Tables().Referring(db, child, slices.Collect(maps.Keys(deleted)))
	if err != nil {
		return nil, err
	}
	written := map[int64]bool{}
	for _, edit := range rowEdits(check.replica.Schema(), child, check.edits) {
		written[edit.ID] = true
	}
	site := check.replica.Assumptions()
	users := map[int64][]string{}
	for _, row := range rows {
		// The catalog's own checks speak of a published reference, and of a row as the edits leave it.
		parent, refers := row.Parent(site)
		if refers && !written[row.ID] && !refersTo(check.published.Unmasked(row.Ref()), parent, site) {
			users[parent.ID] = append(users[parent.ID], string(row.Field(child.Spec().Key)))
		}
	}
	var problems []models.Problem
	for _, id := range slices.Sorted(maps.Keys(users)) {
		why := models.Say("it cannot be deleted while these rows of %s that were written with SQL use it: %s",
			child.Spec().Table, models.ListIDs(users[id]))
		problems = append(problems, check.problemAt(deleted[id], models.CodeInUse, "", why))
	}
	return problems, nil
}

// goneParents reports each edit that begins to refer to a published item whose row was deleted with SQL.
func (check *referenceCheck) goneParents(db *gorm.DB, kind models.Kind) ([]models.Problem, error) {
	needed := check.assumed.needed[kind]
	missing, err := check.replica.Tables().Missing(db, kind, slices.Collect(maps.Keys(needed)))
	if err != nil {
		return nil, err
	}
	var problems []models.Problem
	for _, id := range slices.Sorted(maps.Keys(missing)) {
		parent := models.Ref{Kind: kind, ID: id}
		why := models.Say("it refers to %s, whose row was deleted with SQL; put that back first", parent)
		column := kind.Spec().Child.Spec().ParentColumn
		for _, position := range needed[id] {
			problems = append(problems, check.problemAt(position, models.CodeMissingParent, column, why))
		}
	}
	return problems, nil
}

// problemAt is an error in the edit at a position.
func (check *referenceCheck) problemAt(
	at int, code models.ProblemCode, field string, why models.Message,
) models.Problem {
	edit := check.edits[at]
	return models.Problem{
		Kind: edit.Kind, ID: edit.ID, Severity: models.SeverityError, Code: code,
		Field: field, Path: models.OpPath(at, field), Message: why,
	}
}
