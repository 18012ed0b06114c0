package state

import (
	"fmt"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/secrets"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Tx is a use case that writes. It holds the lock on the state, so its view is the latest,
// and stays so until it commits.
type Tx struct {
	*Call
	*Writer
}

// Writer is what a [Tx] has beyond a [Call].
type Writer struct {
	// Next is the state that the commit will store.
	Next store.State

	call     *Call
	releases []Released
	// seal is that of the release just made, until the next audit entry takes it.
	seal  string
	quiet bool
}

// AddRelease stores the release with the next revision. The caller must audit it.
func (w *Writer) AddRelease(release *store.Release, edits []models.Edit) error {
	w.call.noteSetsCursor(release, edits)
	seal, err := store.AddRelease(w.call.DB, release, edits)
	if err != nil {
		return fmt.Errorf("store release %d: %w", release.Revision, err)
	}
	w.releases = []Released{{Release: *release, Edits: edits}}
	w.seal = seal
	return nil
}

// Audit records what the actor did. detail must hold no secret.
func (w *Writer) Audit(action, subject, detail string) error {
	entry := store.AuditEntry{
		At:      database.MillisOf(w.call.Now),
		Actor:   w.call.Actor.Name,
		Address: w.call.Actor.Address,
		Action:  action,
		Subject: subject,
		Detail:  models.Clip(secrets.MaskText(detail), models.MaxCommentChars),
	}
	if w.seal != "" {
		entry.Revision = w.Next.Revision
		entry.Seal = w.seal
		w.seal = ""
	}
	end, err := store.AppendAudit(w.call.DB, w.Next.Audit, entry)
	if database.IsDuplicateKey(err) {
		return fmt.Errorf("%w: %w", errAuditAhead, err)
	}
	if err != nil {
		return fmt.Errorf("audit %s: %w", action, err)
	}
	w.Next.Audit = end
	return nil
}

// Quietly keeps the write from counting as activity, so that it wakes no page and no replica.
// It is for writes that need the lock, but change nothing that a view holds.
func (w *Writer) Quietly() { w.quiet = true }

// AccessChanged makes every replica load users, teams, tokens and endpoints again.
func (w *Writer) AccessChanged() { w.Next.AccessStamp = store.NewStamp() }

// TimetableChanged makes every replica load rollouts, freeze windows and the hold again.
func (w *Writer) TimetableChanged() { w.Next.TimetableStamp = store.NewStamp() }
