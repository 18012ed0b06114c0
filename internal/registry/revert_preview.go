package registry

import (
	"context"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// RevertPreview is the change that would undo a release.
type RevertPreview struct {
	Release models.Release
	// Latest is the revision against which it was worked out.
	Latest int64
	// Edits are masked. There are none if it is undone already.
	Edits []models.Edit
	// Moved counts the release's items that have changed again since.
	Moved int
	// Open has the changes that were opened to undo it, and are not published yet.
	Open []models.Change
}

// PreviewRevert shows what [Registry.Revert] would do. It writes nothing.
func (o *Organiser) PreviewRevert(ctx context.Context, actor state.Actor, revision int64) (*RevertPreview, error) {
	c, err := o.r.read(ctx, actor)
	if err != nil {
		return nil, err
	}
	if err := c.reserveToUndo(revision - 1); err != nil {
		return nil, err
	}
	release, done, err := c.releaseToUndo(revision)
	if err != nil {
		return nil, err
	}
	sameRevert := state.ChangeFilter{Text: revertTitle(revision, ""), Statuses: models.OpenStatuses()}
	open, err := o.r.Changes(ctx, actor, sameRevert, state.Window{})
	if err != nil {
		return nil, err
	}
	edits, moved := c.undo(done)
	return &RevertPreview{
		Release: release.Model(),
		Latest:  c.Catalog.Revision,
		Edits:   models.MaskEdits(edits),
		Moved:   len(moved),
		Open:    open.Items,
	}, nil
}
