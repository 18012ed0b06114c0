package registry

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// movedDrift finds the rows that a change adopts or puts back, and that SQL has edited again since. It reads the
// rows themselves, because this replica's last comparison may be older than the change.
type movedDrift struct {
	r *Registry
	// settling are the change's edits that settle drift.
	settling []models.Edit
}

func (c *call) movedDrift(edits []models.Edit) movedDrift {
	check := movedDrift{r: c.r}
	for _, edit := range edits {
		if edit.Drift != nil {
			check.settling = append(check.settling, edit)
		}
	}
	return check
}

// conflicts must run outside a write. It waits for a locked table only briefly, and then finds none: the publish
// compares the rows again.
func (check movedDrift) conflicts(ctx context.Context) []models.Conflict {
	if len(check.settling) == 0 {
		return nil
	}
	waiting, cancel := context.WithTimeout(ctx, previewPatience)
	defer cancel()
	if err := check.r.previews.Acquire(waiting, 1); err != nil {
		return nil
	}
	defer check.r.previews.Release(1)
	var found []models.Conflict
	err := check.r.replica.DB().TryLocks(ctx, func(conn *gorm.DB) (err error) {
		found, err = check.compare(conn)
		return err
	})
	if err != nil {
		check.r.replica.Log().WarnContext(ctx, "cannot compare a change's drift with the tables", "error", err)
	}
	return found
}

func (check movedDrift) compare(conn *gorm.DB) ([]models.Conflict, error) {
	described := check.r.replica.Tables()
	var conflicts []models.Conflict
	for _, kind := range models.Kinds() {
		for batch := range slices.Chunk(editsOfKind(kind, check.settling), models.MaxPageSize) {
			rows, err := described.Read(conn, kind, tables.IDsOf(batch))
			if err != nil {
				return nil, err
			}
			for _, edit := range batch {
				if !described.Schema.Table(kind).SameRow(edit.Drift.Item, rows[edit.ID]) {
					found := withMeta(rows[edit.ID], edit.Item().Meta)
					conflicts = append(conflicts, models.ConflictOf(edit, found, true))
				}
			}
		}
	}
	return conflicts, nil
}
