package browse

import (
	"context"
	"errors"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// Anchor names an entry of the audit log. Kept outside the database, it shows up even a
// log that was rewritten with all its hashes.
type Anchor = store.Anchor

// maxFindings keeps the report on a ruined database readable.
const maxFindings = 100

// Verification is what [Service.Verify] found.
type Verification struct {
	// Entries, Releases and Items count what was checked.
	Entries, Releases, Items int
	// End is the last entry of the audit log.
	End Anchor
	// Faults counts the things that are wrong.
	Faults int
	// Findings describe the first of them. They hold no values of items.
	Findings []string
}

// Verify checks the audit log's chain, and that it still holds the anchors. Then it replays
// history from revision 1 and compares the outcome with the three tables. It only reads,
// and needs no [state.Replica.Load], so it works on a database that is too damaged to serve.
func (s *Service) Verify(ctx context.Context, actor state.Actor, anchors ...Anchor) (Verification, error) {
	if err := s.replica.Authorize(actor, auth.Manage, auth.Everywhere); err != nil {
		return Verification{}, err
	}
	located, err := s.replica.LocateTables()
	if err != nil {
		return Verification{}, err
	}
	v := verifier{seals: map[int64]string{}, signOffs: map[signOff]bool{}, items: map[models.Ref]*models.Item{}}
	err = s.replica.DB().Snapshot(ctx, func(tx *gorm.DB) error { return v.run(ctx, tx, located, anchors) })
	return v.Verification, err
}

// verifier holds what each step of a verification leaves for the next.
type verifier struct {
	Verification
	// state says where the audit log and history should end.
	state store.State
	// seals are what the audit log holds of each release, by revision.
	seals map[int64]string
	// signOffs are the reviews of emergencies that the audit log holds.
	signOffs map[signOff]bool
	// items are what the releases so far lead to.
	items map[models.Ref]*models.Item
}

type signOff struct{ subject, actor string }

func (v *verifier) run(ctx context.Context, tx *gorm.DB, located *tables.Tables, anchors []Anchor) error {
	recorded, err := store.ReadState(ctx, tx.Statement.ConnPool)
	if err != nil {
		return err
	}
	v.state = recorded
	// History is replayed even if the audit log cannot be read, so that its findings are reported too.
	chainErr := v.checkChain(tx, anchors)
	historyErr := v.replayHistory(tx)
	if err := errors.Join(chainErr, historyErr); err != nil {
		return err
	}
	if v.state.Activity == 0 && v.Entries == 0 && v.Releases == 0 && v.Faults == 0 {
		return errors.New("featreg has never used this database; check --db")
	}
	return v.compareTables(tx, located)
}

func (v *verifier) fault(format string, args ...any) {
	v.Faults++
	if v.Faults <= maxFindings {
		v.Findings = append(v.Findings, fmt.Sprintf(format, args...))
	}
}

// missing reports that the entries or releases with the numbers from first to last are missing.
func (v *verifier) missing(what string, first, last int64) {
	if first == last {
		v.fault("%s %d is missing", what, first)
	} else {
		v.fault("%s %d and all up to %d are missing", what, first, last)
	}
}

// checkChain checks each entry of the audit log against the one before, and notes what they say of releases.
func (v *verifier) checkChain(tx *gorm.DB, anchors []Anchor) error {
	unseen := map[Anchor]bool{}
	for _, anchor := range anchors {
		unseen[anchor] = true
	}
	err := store.EachAuditEntry(tx, func(entry *store.AuditEntry) {
		v.checkEntry(entry)
		delete(unseen, v.End)
	})
	if err != nil {
		return fmt.Errorf("check the audit log: %w", err)
	}
	if v.End.ID < v.state.Audit.ID {
		v.missing("the audit log was cut off: entry", v.End.ID+1, v.state.Audit.ID)
	} else if v.End != v.state.Audit {
		v.fault("the audit log does not end with the entry that featreg wrote last, which was %d", v.state.Audit.ID)
	}
	for _, anchor := range anchors {
		if unseen[anchor] {
			v.fault("the audit log lacks the anchor %s: it was rewritten, or restored from an earlier backup", anchor)
		}
	}
	return nil
}

func (v *verifier) checkEntry(entry *store.AuditEntry) {
	if entry.ID > v.End.ID+1 {
		v.missing("audit entry", v.End.ID+1, entry.ID-1)
	} else if entry.Hash != entry.HashAfter(v.End.Hash) {
		v.fault("audit entry %d does not match its hash: it, or the entry before it, was changed", entry.ID)
	}
	v.Entries++
	v.End = Anchor{ID: entry.ID, Hash: entry.Hash}
	if entry.Seal != "" {
		v.seals[entry.Revision] = entry.Seal
	}
	if entry.Action == "change."+string(models.EventSignedOff) {
		v.signOffs[signOff{subject: entry.Subject, actor: entry.Actor}] = true
	}
}
