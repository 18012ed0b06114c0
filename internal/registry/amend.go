package registry

import (
	"cmp"
	"context"
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Amend edits a change. That voids its approvals and makes the actor one of its authors.
// A draft stays a draft; any other change goes back to review, so it must pass its checks.
func (r *Registry) Amend(
	ctx context.Context, actor state.Actor, id int64, amendment models.Amendment,
) (*models.ChangeDetail, error) {
	if err := r.callAs(ctx, actor).loadAhead(id); err != nil {
		return nil, err
	}
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		change, edits, err := tx.openForEditing(id, amendment.Version)
		if err != nil {
			return nil, err
		}
		previous := edits
		change.Title = cmp.Or(amendment.Title, change.Title)
		if amendment.Description != nil {
			change.Description = *amendment.Description
		}
		resolver := tx.newResolver(edits, amendment.Merge)
		resolved, err := resolver.resolve(amendment.Ops)
		if err != nil {
			return nil, err
		}
		if amendment.Ops != nil && !amendment.Merge {
			edits = nil
		}
		edits = slices.Concat(without(edits, resolver.positions), resolved)
		dropped := make(map[models.Ref]int, len(amendment.Drop))
		for i, ref := range amendment.Drop {
			dropped[ref] = i
		}
		edits = without(edits, dropped)
		if len(edits) == 0 && len(dropped) > 0 && isConflict(tx.requireSound(change, previous, nil)) {
			change.Status = models.Draft // as when a rebase leaves nothing
		}
		return tx.saveVersion(change, edits, resolver.positions, models.EventEdited)
	})
}

// without returns a copy of edits, less those of the items that are keys of the map.
func without(edits []models.Edit, items map[models.Ref]int) []models.Edit {
	return slices.DeleteFunc(slices.Clone(edits), func(edit models.Edit) bool {
		_, named := items[edit.Ref()]
		return named
	})
}

// Rebase settles a change's conflicts by making its edits again on the items as they are
// now. Like any edit, it voids approvals. If the result fails its checks, it becomes a draft.
func (r *Registry) Rebase(ctx context.Context, actor state.Actor, id int64, version int) (*models.ChangeDetail, error) {
	if err := r.callAs(ctx, actor).loadAhead(id); err != nil {
		return nil, err
	}
	return r.writeChange(ctx, actor, func(tx *txn) (*assessment, error) {
		change, edits, err := tx.openForEditing(id, version)
		if err != nil {
			return nil, err
		}
		if err := tx.requireSeenConflicts(change, edits); err != nil {
			return nil, err
		}
		rebased := rebaseEdits(edits, tx.Catalog, r.replica.Schema())
		verdict, err := tx.judgeEdits(rebased, change.Restores)
		if err != nil {
			return nil, err
		}
		verdict, err = tx.withBrokenReferences(verdict, rebased)
		if err != nil {
			return nil, err
		}
		if verdict.refusal(nil) != nil {
			change.Status = models.Draft
		}
		return tx.saveVersion(change, rebased, nil, models.EventRebased)
	})
}

// rebaseEdits leaves out the edits that no longer change anything.
func rebaseEdits(edits []models.Edit, published *catalog.Catalog, schema *models.Schema) []models.Edit {
	var rebased []models.Edit
	for _, edit := range edits {
		if current := published.Unmasked(edit.Ref()); !schema.Table(edit.Kind).SameItem(edit.Before, current) {
			edit = edit.Rebase(current)
		}
		if !changesNothing(schema, edit) {
			rebased = append(rebased, edit)
		}
	}
	return rebased
}

// openForEditing loads a change that the actor may edit, and that is still at the version that they saw.
func (tx *txn) openForEditing(id int64, version int) (*store.Change, []models.Edit, error) {
	change, edits, err := tx.LoadChange(id)
	if err != nil {
		return nil, nil, err
	}
	if err := tx.mayEdit(change, edits); err != nil {
		return nil, nil, err
	}
	return change, edits, requireVersion(change, version)
}

// Draft returns the actor's newest draft, or nil.
func (r *Registry) Draft(ctx context.Context, actor state.Actor) (*models.Change, error) {
	drafts := state.ChangeFilter{Author: actor.Name, Statuses: []models.Status{models.Draft}}
	page, err := r.Changes(ctx, actor, drafts, state.Window{Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(page.Items) == 0 {
		return nil, nil
	}
	return &page.Items[0], nil
}

// AddToDraft adds a proposal's operations to the actor's newest draft, or saves it as a new one.
func (r *Registry) AddToDraft(
	ctx context.Context, actor state.Actor, proposal models.Proposal,
) (*models.ChangeDetail, error) {
	draft, err := r.Draft(ctx, actor)
	if err != nil {
		return nil, err
	}
	if draft == nil {
		proposal.Draft = true
		return r.Propose(ctx, actor, proposal)
	}
	return r.Amend(ctx, actor, draft.ID, models.Amendment{Version: draft.Version, Ops: proposal.Ops, Merge: true})
}
