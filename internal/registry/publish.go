package registry

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// Publish writes an approved change to the three tables, all of it or none.
func (r *Registry) Publish(ctx context.Context, actor state.Actor, id int64, request models.Publication) (models.Release, error) {
	isAdmin := r.replica.Authorize(actor, auth.Manage, auth.Anywhere) == nil
	turn := publishTurn{r: r, actor: actor, changeID: id, urgent: request.Emergency && isAdmin}
	return turn.take(ctx, func(tx *txn) (models.Release, error) {
		change, edits, err := tx.LoadChange(id)
		if err != nil {
			return models.Release{}, err
		}
		return tx.publishAsAsked(change, edits, request)
	})
}

// publishAsAsked is the one way to the tables, by hand or by the clock.
func (tx *txn) publishAsAsked(change *store.Change, edits []models.Edit, request models.Publication) (models.Release, error) {
	switch reason, err := tx.permitPublish(change, edits, request); {
	case err != nil:
		return models.Release{}, err
	case !request.Staged:
		return tx.publish(change, edits, reason)
	case reason != "":
		return models.Release{}, models.RefuseField("staged", "an emergency publish cannot wait for a later stage")
	}
	return tx.publishFirstStage(change, edits)
}

// permitPublish returns the reason for an emergency, or "" if the change was approved.
func (tx *txn) permitPublish(change *store.Change, edits []models.Edit, request models.Publication) (reason string, err error) {
	err = tx.mayPublish(change, edits)
	if err == nil {
		err = tx.requireStagesTogether(change, edits)
	}
	if _, refused := errors.AsType[*models.Error](err); refused && request.Emergency {
		reason = strings.TrimSpace(request.Reason)
		if err = tx.mayPublishInEmergency(change); err == nil && reason == "" {
			err = models.RefuseField("reason", "an emergency publish needs a reason")
		}
	}
	if err != nil {
		return reason, err
	}
	if err := models.CheckField("reason", reason, models.MaxCommentChars); err != nil {
		return reason, err
	}
	return reason, requireVersion(change, cmp.Or(request.Version, change.Version))
}

// publish checks a change again, now under the lock, writes its rows and records the release.
func (tx *txn) publish(change *store.Change, edits []models.Edit, emergencyReason string) (models.Release, error) {
	if err := tx.requireSound(change, edits, nil); err != nil {
		return models.Release{}, err
	}
	done, err := tx.writeRows(edits)
	if err != nil {
		return models.Release{}, err
	}
	release := store.Release{
		ChangeID: change.ID, Title: change.Title, Origin: change.Origin, Authors: change.Authors, Approvers: change.Approvers,
		Teams: change.Teams, Tally: change.Tally, EmergencyReason: emergencyReason, Flagged: emergencyReason != "",
	}
	if err := tx.release(&release, done); err != nil {
		return models.Release{}, err
	}
	event := models.EventPublished
	if release.Flagged {
		event = models.EventEmergency
	}
	change.Status, change.Revision = models.Published, release.Revision
	return release.Model(), tx.record(change, event, emergencyReason)
}

// writeRows makes the edits in the three tables. It returns them as history keeps them:
// from the published item to the row that the database now holds.
func (tx *txn) writeRows(edits []models.Edit) ([]models.Edit, error) {
	writes, err := tx.lockRows(edits)
	if err != nil {
		return nil, err
	}
	written, err := tx.r.replica.Tables().Write(tx.DB, writes)
	if err != nil {
		return nil, err
	}
	done := make([]models.Edit, 0, len(edits))
	for _, edit := range edits {
		before, after := tx.Catalog.Unmasked(edit.Ref()), written[edit.Ref()]
		if edit.After != nil {
			if after == nil { // only its metadata changes
				after = before.Clone()
			}
			after.Meta = edit.After.Meta
		}
		if before != nil || after != nil { // neither, when a row that was added with SQL is removed
			done = append(done, models.EditOf(before, after))
		}
	}
	return done, nil
}

// lockRows locks the rows that edits will write, and returns the edits with those rows
// as Before. A row that is not as expected was edited with SQL, and is never overwritten.
func (tx *txn) lockRows(edits []models.Edit) ([]models.Edit, error) {
	tables := tx.r.replica.Tables()
	var writes []models.Edit
	var conflicts []models.Conflict
	for _, kind := range models.Kinds() {
		table := tables.Schema.Table(kind)
		mine := rowEdits(&tables.Schema, kind, edits)
		if len(mine) == 0 {
			continue
		}
		rows, err := tx.lockRowsOf(kind, mine)
		if err != nil {
			return nil, err
		}
		for _, edit := range mine {
			expected := tx.Catalog.Unmasked(edit.Ref())
			if edit.Drift != nil {
				expected = edit.Drift.Item
			}
			if !table.SameRow(expected, rows[edit.ID]) {
				conflicts = append(conflicts, models.ConflictOf(edit, withMeta(rows[edit.ID], edit.Item().Meta), true))
			}
			writes = append(writes, models.Edit{Kind: kind, ID: edit.ID, Before: rows[edit.ID], After: edit.After})
		}
	}
	if len(conflicts) > 0 {
		tx.r.drift.rescan() // so that the pages show what the refusal speaks of
	}
	return writes, conflictError(conflicts)
}

// lockRowsOf locks and reads the rows of some edits to one table.
func (tx *txn) lockRowsOf(kind models.Kind, edits []models.Edit) (map[int64]*models.Item, error) {
	site, ids := tx.r.replica.Tables(), tables.IDsOf(edits)
	// This also takes the lock that keeps an ALTER waiting until the commit.
	altered, err := site.Altered(tx.DB, kind)
	if err != nil {
		return nil, tables.ExplainLock(err, kind, ids)
	}
	if altered {
		return nil, errAltered
	}
	return site.Lock(tx.DB, kind, ids)
}

// release gives edits the next revision. Their After items must be the caller's own.
// The caller must audit it.
func (tx *txn) release(release *store.Release, edits []models.Edit) error {
	tx.Next.Revision, tx.Next.ReleaseStamp = tx.State.Revision+1, store.NewStamp()
	release.Revision, release.Stamp = tx.Next.Revision, tx.Next.ReleaseStamp
	release.Publisher, release.PublishedAt = tx.Actor.Name, database.MillisOf(tx.Now)
	for _, edit := range edits {
		if edit.After != nil {
			edit.After.Revision = release.Revision
		}
	}
	cursor := tx.Cursor
	if release.MetadataOnly = !slices.ContainsFunc(edits, models.Edit.TouchesRow); !release.MetadataOnly {
		cursor = models.Cursor{Revision: release.Revision, Digest: cursor.Digest + state.DigestChange(edits)}
	}
	release.FeedCursor = cursor.String()

	unknown := slices.DeleteFunc(slices.Clone(release.Teams), func(name string) bool {
		_, exists := tx.Directory.Team(name)
		return exists
	})
	if len(unknown) > 0 {
		tx.AccessChanged()
		if err := auth.EnsureTeams(tx.DB, unknown); err != nil {
			return err
		}
	}
	if err := tx.abortCanariesBrokenBy(release, edits); err != nil {
		return err
	}
	return tx.AddRelease(release, edits)
}

func releaseSubject(revision int64) string { return "release/" + strconv.FormatInt(revision, 10) }
