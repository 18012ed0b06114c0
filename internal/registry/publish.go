package registry

import (
	"context"
	"errors"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Publish writes an approved change to the three tables, all of it or none.
func (r *Registry) Publish(
	ctx context.Context, actor state.Actor, id int64, request models.Publication,
) (models.Release, error) {
	isAdmin := r.replica.Authorize(actor, auth.Manage, auth.Anywhere) == nil
	turn := publishTurn{r: r, actor: actor, changeID: id, urgent: request.Emergency && isAdmin}
	return turn.takeAfterReplay(ctx, func(tx *txn) (models.Release, error) {
		change, edits, err := turn.loadChange(tx)
		if err != nil {
			return models.Release{}, err
		}
		return tx.publishAsAsked(change, edits, request)
	})
}

// publishAsAsked is the one way to the tables, by hand or by the clock.
func (tx *txn) publishAsAsked(
	change *store.Change, edits []models.Edit, request models.Publication,
) (models.Release, error) {
	emergencyReason, err := tx.permitPublish(change, edits, request)
	if err != nil {
		return models.Release{}, err
	}
	if err := requireVersionIfGiven(change, request.Version); err != nil {
		return models.Release{}, err
	}
	if err := tx.requireSeenChange(change); err != nil {
		return models.Release{}, err
	}
	if !request.Staged && (emergencyReason != "" || !tx.isToGoInStages(change)) {
		return tx.publish(change, edits, emergencyReason)
	}
	if emergencyReason != "" {
		return models.Release{}, models.RefuseField("staged", "an emergency publish cannot wait for a later stage")
	}
	return tx.publishFirstStage(change, edits)
}

// isToGoInStages reports whether a change's canary or schedule says so. Publishing it by hand keeps to that.
func (c *call) isToGoInStages(change *store.Change) bool {
	ro := c.RolloutOf(change.ID)
	return ro != nil && ro.State == models.RolloutActive && ro.Staged
}

// permitPublish returns the reason for an emergency, or "" if the change needs none.
func (tx *txn) permitPublish(change *store.Change, edits []models.Edit, request models.Publication) (string, error) {
	err := tx.permitOrdinaryPublish(change, edits)
	if _, refused := errors.AsType[*models.Error](err); !refused || !request.Emergency {
		return "", err
	}
	if err := tx.mayPublishInEmergency(change); err != nil {
		return "", err
	}
	reason := strings.TrimSpace(request.Reason)
	if reason == "" {
		return "", models.RefuseField("reason", "an emergency publish needs a reason")
	}
	return reason, models.CheckField("reason", reason, models.MaxCommentChars)
}

func (tx *txn) permitOrdinaryPublish(change *store.Change, edits []models.Edit) error {
	if err := tx.mayPublish(change, edits); err != nil {
		return err
	}
	if err := tx.requireStagesTogether(change, edits); err != nil {
		return err
	}
	return tx.r.replay.Require(tx.Call, change)
}

// publish checks a change again, now under the lock, writes its rows and records the release.
func (tx *txn) publish(change *store.Change, edits []models.Edit, emergencyReason string) (models.Release, error) {
	if err := tx.requireSound(change, edits, nil); err != nil {
		return models.Release{}, err
	}
	if err := tx.settleConsent(change, edits); err != nil {
		return models.Release{}, err
	}
	done, err := tx.writeRows(edits)
	if err != nil {
		return models.Release{}, err
	}
	release := store.Release{
		ChangeID:        change.ID,
		Title:           change.Title,
		Origin:          change.Origin,
		Authors:         change.Authors,
		Approvers:       change.Approvers,
		Teams:           change.Teams,
		Tally:           change.Tally,
		EmergencyReason: emergencyReason,
		Flagged:         emergencyReason != "",
	}
	if err := tx.release(&release, done); err != nil {
		return models.Release{}, err
	}
	event := models.EventPublished
	if release.Flagged {
		event = models.EventEmergency
	}
	change.Status = models.Published
	change.Revision = release.Revision
	return release.Model(), tx.record(change, event, emergencyReason)
}
