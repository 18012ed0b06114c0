package registry

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// saveVersion makes edits the next version of a change, which may be new. It is the one
// way in for content, so it is here that authors are recorded and approvals voided.
func (tx *txn) saveVersion(
	change *store.Change, edits []models.Edit, positions map[models.Ref]int, event models.EventType,
) (*assessment, error) {
	if err := tx.RequireIn(auth.Propose, holdersOf(edits)); err != nil {
		return nil, err
	}
	change.Title = strings.Join(strings.Fields(change.Title), " ")
	if err := checkWording(change); err != nil {
		return nil, err
	}
	if len(edits) > models.MaxOps {
		return nil, errTooManyOps()
	}
	content := store.NewContent(edits)
	change.Fingerprint = content.Fingerprint
	if change.Status != models.Draft {
		change.Status = models.InReview
		err := tx.requireSound(change, edits, positions)
		// Conflicts are settled one at a time, so those that are left stop neither a drop nor new wording.
		addsNothing := event == models.EventEdited && len(positions) == 0
		if err != nil && (!addsNothing || !isConflict(err)) {
			return nil, err
		}
	}

	if change.Version == 0 {
		change.Author = tx.Actor.Name
		change.CreatedAt = database.MillisOf(tx.Now)
	}
	change.Authors = withName(change.Authors, tx.Actor.Name)
	change.Approvers = nil
	reads, err := tx.setTeams(change, edits)
	if err != nil {
		return nil, err
	}
	if err := tx.addVersion(change, content, event, ""); err != nil {
		return nil, err
	}
	if err := store.SaveDependences(tx.DB, change, reads); err != nil {
		return nil, err
	}
	return tx.assess(change)
}

func isConflict(err error) bool {
	refusal, isRefusal := errors.AsType[*models.Error](err)
	return isRefusal && len(refusal.Conflicts) > 0
}

// addVersion stores content as the next version of a change, whose teams must be set for it.
func (tx *txn) addVersion(change *store.Change, content store.Content, event models.EventType, comment string) error {
	change.Version++
	change.Fingerprint = content.Fingerprint
	change.Tally = models.TallyOf(content.Edits)
	if err := tx.record(change, event, comment); err != nil {
		return err
	}
	tx.r.replica.Caches().Edits.Put(state.PartKey{Of: change.Fingerprint}, content.Edits)
	return store.AddContent(tx.DB, change, content)
}

func checkWording(change *store.Change) error {
	if change.Title == "" {
		return models.RefuseField("title", "a change needs a title")
	}
	if err := models.CheckField("title", change.Title, models.MaxTitleChars); err != nil {
		return err
	}
	return models.CheckField("description", change.Description, models.MaxDescriptionChars)
}

// withName adds a name to a list, unless it is there.
func withName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// teamsOf lists the teams whose items are edited, and those of them for which the edits are risky.
func teamsOf(edits []models.Edit) (teams, risky []string) {
	isRisky := map[string]bool{}
	for _, edit := range edits {
		for _, team := range edit.Teams() {
			isRisky[team] = isRisky[team] || edit.Risky()
		}
	}
	teams = slices.Sorted(maps.Keys(isRisky))
	return teams, slices.DeleteFunc(slices.Clone(teams), func(team string) bool { return !isRisky[team] })
}

// holdersOf lists the teams in which an author must be an owner. One may hand an item
// to another team without being in it: that team still has to approve.
func holdersOf(edits []models.Edit) []string {
	holders := map[string]bool{}
	for _, edit := range edits {
		holders[edit.Teams()[0]] = true
	}
	return slices.Sorted(maps.Keys(holders))
}

// record saves a change, with what just happened to it, in its conversation, the outbox and the audit log.
func (tx *txn) record(change *store.Change, event models.EventType, comment string) error {
	if err := models.CheckField("comment", comment, models.MaxCommentChars); err != nil {
		return err
	}
	change.UpdatedAt = database.MillisOf(tx.Now)
	if err := store.SaveChange(tx.DB, change); err != nil {
		return err
	}
	entry := store.Event{
		ChangeID: change.ID,
		Type:     event,
		Actor:    tx.Actor.Name,
		Version:  change.Version,
		Comment:  comment,
		At:       change.UpdatedAt,
	}
	if err := store.AddEvent(tx.DB, entry); err != nil {
		return fmt.Errorf("add to the conversation of change %d: %w", change.ID, err)
	}
	if err := tx.followWithRollout(change, event); err != nil {
		return err
	}
	if err := tx.r.replay.Follow(tx.Call, change, event); err != nil {
		return err
	}
	if err := tx.announce(change, event, comment); err != nil {
		return err
	}
	detail := strings.TrimSpace("v" + strconv.Itoa(change.Version) + " " + change.Title + "\n" + comment)
	return tx.Audit("change."+string(event), state.ChangeSubject(change.ID), detail)
}
