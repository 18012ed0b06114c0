package registry

import (
	"context"
	"fmt"
	"strings"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Revert opens a change that undoes a release. Of an item that has changed again since,
// it undoes only the fields that the release touched, and its description says so.
func (r *Registry) Revert(ctx context.Context, actor state.Actor, revision int64) (*models.ChangeDetail, error) {
	if err := r.reserveToUndo(ctx, actor, revision-1); err != nil {
		return nil, err
	}
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		release, err := tx.LoadRelease(revision)
		if err != nil {
			return nil, err
		}
		if release.ChangeID == 0 {
			return nil, models.Refuse(models.Conflicting,
				"release %s only recorded what the tables held, so there is nothing to undo; an item can still be taken back to that version", revision)
		}
		done, err := store.ReleaseEdits(tx.DB, revision)
		if err != nil {
			return nil, err
		}
		edits, moved := tx.undo(done)
		change := revertChange(fmt.Sprintf("Revert release %d: %s", revision, release.Title), revision-1)
		if len(moved) > 0 {
			change.Description = models.Clip("Changed again after that release: "+strings.Join(moved, ", "), models.MaxDescriptionChars)
		}
		return tx.saveVersion(change, edits, nil, models.EventCreated)
	})
}

// undo returns the edits that reverse done, and the names of the items that have moved on.
func (tx *txn) undo(done []models.Edit) (edits []models.Edit, moved []string) {
	schema := tx.r.replica.Schema()
	for _, was := range done {
		table, current := schema.Table(was.Kind), tx.Catalog.Unmasked(was.Ref())
		edit := models.Edit{Kind: was.Kind, ID: was.ID, Before: current, After: table.Restore(was.Before, current)}
		if !table.SameItem(was.After, current) {
			if moved = append(moved, was.Ref().Message().String()); current == nil {
				continue // it was deleted later, and that stands
			}
			if was.After != nil {
				edit = models.EditOf(was.After, table.Restore(was.Before, was.After)).Rebase(current)
			}
		}
		if !changesNothing(schema, edit) {
			edits = append(edits, edit)
		}
	}
	return edits, moved
}

// RevertItem opens a change that takes one item back to what it was at a revision.
func (r *Registry) RevertItem(ctx context.Context, actor state.Actor, ref models.Ref, revision int64) (*models.ChangeDetail, error) {
	if err := r.reserveToUndo(ctx, actor, revision); err != nil {
		return nil, err
	}
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		if _, err := tx.LoadRelease(revision); err != nil {
			return nil, err
		}
		old, err := store.ItemAt(tx.DB, ref, revision)
		if err != nil {
			return nil, err
		}
		current := tx.Catalog.Unmasked(ref)
		if old == nil && current == nil {
			return nil, state.ErrNoItem(ref)
		}
		var edits []models.Edit
		if edit := models.EditOf(current, r.replica.Schema().Table(ref.Kind).Restore(old, current)); !changesNothing(r.replica.Schema(), edit) {
			edits = append(edits, edit)
		}
		change := revertChange(fmt.Sprintf("Revert %s to revision %d", ref.Message(), revision), revision)
		return tx.saveVersion(change, edits, nil, models.EventCreated)
	})
}

func revertChange(title string, restores int64) *store.Change {
	return &store.Change{Status: models.InReview, Origin: models.OriginRevert, Title: models.Clip(title, models.MaxTitleChars), Restores: restores}
}
