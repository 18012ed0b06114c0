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
	if err := r.callAs(ctx, actor).reserveToUndo(revision - 1); err != nil {
		return nil, err
	}
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		release, done, err := tx.releaseToUndo(revision)
		if err != nil {
			return nil, err
		}
		edits, moved := tx.undo(done)
		for _, edit := range edits {
			if edit.Before == nil {
				continue // bringing it back takes nothing away
			}
			if err := tx.requireUnchanged(edit.Ref()); err != nil {
				return nil, err
			}
		}
		change := revertChange(revertTitle(revision, release.Title), revision-1)
		if len(moved) > 0 {
			note := "Changed again after that release: " + strings.Join(moved, ", ")
			change.Description = models.Clip(note, models.MaxDescriptionChars)
		}
		return tx.saveVersion(change, edits, nil, models.EventCreated)
	})
}

func revertTitle(revision int64, title string) string {
	return fmt.Sprintf("Revert release %d: %s", revision, title)
}

// releaseToUndo returns a release and what it did.
func (c *call) releaseToUndo(revision int64) (*store.Release, []models.Edit, error) {
	release, err := c.LoadRelease(revision)
	if err != nil {
		return nil, nil, err
	}
	if release.ChangeID == 0 {
		return nil, nil, models.Refuse(models.Conflicting,
			"release %s only recorded what the tables held, so there is nothing to undo; an item can still be taken back to that version",
			revision)
	}
	done, err := store.ReleaseEdits(c.DB, revision)
	return release, done, err
}

// undo returns the edits that reverse done, and the names of the items that have moved on.
func (c *call) undo(done []models.Edit) (edits []models.Edit, moved []string) {
	schema := c.r.replica.Schema()
	for _, was := range done {
		table := schema.Table(was.Kind)
		current := c.Catalog.Unmasked(was.Ref())
		edit := models.Edit{Kind: was.Kind, ID: was.ID, Before: current, After: table.Restore(was.Before, current)}
		if !table.SameItem(was.After, current) {
			moved = append(moved, was.Ref().Message().String())
			if current == nil {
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
func (r *Registry) RevertItem(
	ctx context.Context, actor state.Actor, ref models.Ref, revision int64,
) (*models.ChangeDetail, error) {
	if err := r.callAs(ctx, actor).reserveToUndo(revision); err != nil {
		return nil, err
	}
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		if _, err := tx.LoadRelease(revision); err != nil {
			return nil, err
		}
		old, err := store.ItemAt(tx.DB, ref, revision)
		if err != nil {
			return nil, fmt.Errorf("read %s at revision %d: %w", ref.Message(), revision, err)
		}
		current := tx.Catalog.Unmasked(ref)
		if old == nil && current == nil {
			return nil, state.ErrNoItem(ref)
		}
		if err := tx.requireUnchanged(ref); err != nil {
			return nil, err
		}
		schema := r.replica.Schema()
		edit := models.EditOf(current, schema.Table(ref.Kind).Restore(old, current))
		var edits []models.Edit
		if !changesNothing(schema, edit) {
			edits = append(edits, edit)
		}
		change := revertChange(fmt.Sprintf("Revert %s to revision %d", ref.Message(), revision), revision)
		return tx.saveVersion(change, edits, nil, models.EventCreated)
	})
}

func revertChange(title string, restores int64) *store.Change {
	return &store.Change{
		Status:   models.InReview,
		Origin:   models.OriginRevert,
		Title:    models.Clip(title, models.MaxTitleChars),
		Restores: restores,
	}
}
