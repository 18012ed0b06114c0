package browse

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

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
	Entries, Releases, Items int
	// End is the last entry of the audit log.
	End Anchor
	// Findings are the first of Faults things that are wrong. They hold no values of items.
	Findings []string
	Faults   int
}

// Verify checks the audit log's chain, and that it still holds the anchors. Then it replays
// history from revision 1 and compares the outcome with the three tables. It only reads,
// and needs no [Service.Load], so it works on a database that is too damaged to serve.
func (s *Service) Verify(ctx context.Context, actor state.Actor, anchors ...Anchor) (Verification, error) {
	if err := s.replica.Authorize(actor, auth.Manage, auth.Everywhere); err != nil {
		return Verification{}, err
	}
	located, err := s.replica.LocateTables()
	if err != nil {
		return Verification{}, err
	}
	v := verifier{seals: map[int64]string{}, signOffs: map[signOff]bool{}, items: map[models.Ref]*models.Item{}}
	err = s.replica.DB().Snapshot(ctx, func(tx *gorm.DB) (err error) {
		if v.state, err = store.ReadState(ctx, tx.Statement.ConnPool); err != nil {
			return err
		}
		if err := errors.Join(v.checkChain(tx, anchors), v.replay(tx)); err != nil {
			return err
		}
		if v.state.Activity == 0 && v.Entries+v.Releases+v.Faults == 0 {
			return errors.New("featreg has never used this database; check --db")
		}
		return v.compare(tx, located)
	})
	return v.Verification, err
}

type verifier struct {
	Verification
	state store.State

	// What the audit log says of history.
	seals    map[int64]string
	signOffs map[signOff]bool

	items map[models.Ref]*models.Item
}

type signOff struct{ subject, actor string }

func (v *verifier) fault(format string, args ...any) {
	if v.Faults++; v.Faults <= maxFindings {
		v.Findings = append(v.Findings, fmt.Sprintf(format, args...))
	}
}

// missing reports the numbers between two that should have been neighbours.
func (v *verifier) missing(what string, before, after int64) {
	if after-before == 2 {
		v.fault("%s %d is missing", what, before+1)
	} else {
		v.fault("%s %d and all up to %d are missing", what, before+1, after-1)
	}
}

func (v *verifier) checkChain(tx *gorm.DB, anchors []Anchor) error {
	unseen := map[Anchor]bool{}
	for _, anchor := range anchors {
		unseen[anchor] = true
	}
	err := store.EachAuditEntry(tx, func(entry *store.AuditEntry) {
		if entry.ID > v.End.ID+1 {
			v.missing("audit entry", v.End.ID, entry.ID)
		} else if entry.Hash != entry.HashAfter(v.End.Hash) {
			v.fault("audit entry %d does not match its hash: it, or the entry before it, was changed", entry.ID)
		}
		v.Entries++
		v.End = Anchor{ID: entry.ID, Hash: entry.Hash}
		delete(unseen, v.End)
		if entry.Seal != "" {
			v.seals[entry.Revision] = entry.Seal
		}
		if entry.Action == "change."+string(models.EventSignedOff) {
			v.signOffs[signOff{entry.Subject, entry.Actor}] = true
		}
	})
	if v.End.ID < v.state.Audit.ID {
		v.missing("the audit log was cut off: entry", v.End.ID, v.state.Audit.ID+1)
	} else if v.End != v.state.Audit {
		v.fault("the audit log does not end with the entry that featreg wrote last, which was %d", v.state.Audit.ID)
	}
	for _, anchor := range anchors {
		if unseen[anchor] {
			v.fault("the audit log lacks the anchor %s: it was rewritten, or restored from an earlier backup", anchor)
		}
	}
	return err
}

func (v *verifier) replay(tx *gorm.DB) error {
	var last store.Release
	var digest models.Digest
	err := store.EachRelease(tx, func(release *store.StoredRelease) {
		if release.Revision > last.Revision+1 {
			v.missing("release", last.Revision, release.Revision)
		}
		v.checkRecord(release)
		v.apply(release)
		if digest += state.DigestChange(release.Edits); digest != release.Cursor().Digest {
			v.fault("release %d does not add up to the digest that routers were given", release.Revision)
		}
		v.Releases++
		last, digest = release.Release, release.Cursor().Digest
	})
	if err != nil {
		return err
	}
	latest := v.state.Revision
	for revision := range v.seals {
		latest = max(latest, revision)
	}
	if last.Revision < latest {
		v.missing("history was cut off: release", last.Revision, latest+1)
	} else if last.Revision != v.state.Revision || last.Stamp != v.state.ReleaseStamp {
		v.fault("history does not end with the release that featreg wrote last, which was %d", v.state.Revision)
	}
	strays, err := store.StrayVersions(tx)
	if strays > 0 {
		v.fault("featreg_versions has rows that belong to no release: %d", strays)
	}
	return err
}

// checkRecord compares a release with what the audit log says of it.
func (v *verifier) checkRecord(release *store.StoredRelease) {
	if seal, recorded := v.seals[release.Revision]; !recorded {
		v.fault("release %d is not in the audit log", release.Revision)
	} else if seal != release.Seal {
		v.fault("release %d was changed after it was published", release.Revision)
	}
	signedOff := v.signOffs[signOff{state.ChangeSubject(release.ChangeID), release.SignedOffBy}]
	if release.EmergencyReason != "" && !release.Flagged && !signedOff {
		v.fault("release %d was an emergency and is no longer flagged, but its sign-off is not in the audit log", release.Revision)
	}
}

func (v *verifier) apply(release *store.StoredRelease) {
	for _, edit := range release.Edits {
		if !sameVersion(v.items[edit.Ref()], edit.Before) {
			v.fault("release %d starts from a version of %s that earlier releases do not lead to", release.Revision, edit.Ref().Message())
		}
		if v.items[edit.Ref()] = edit.After; edit.After == nil {
			delete(v.items, edit.Ref())
		}
	}
}

func sameVersion(a, b *models.Item) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Revision == b.Revision && slices.Equal(a.Row, b.Row)
}

// compare uses up v.items.
func (v *verifier) compare(tx *gorm.DB, located *tables.Tables) error {
	v.Items = len(v.items)
	described, err := located.Describe(tx)
	if err != nil && v.Items == 0 && models.CodeOf(err) == models.Unavailable {
		return nil // users were added, but the first serve has yet to make the tables
	} else if err != nil {
		return err
	}
	for _, kind := range models.Kinds() {
		rows, err := described.ReadAll(tx, kind)
		if err != nil {
			return err
		}
		table := described.Schema.Table(kind)
		for _, id := range slices.Sorted(maps.Keys(rows.Items)) {
			found := rows.Items[id]
			if published := v.items[found.Ref()]; published == nil {
				v.fault("drift: %s is in %s, but not in history", found.Ref().Message(), table.Name)
			} else if !table.SameRow(published, found) {
				v.fault("drift: %s in %s is not as release %d left it", found.Ref().Message(), table.Name, published.Revision)
			}
			delete(v.items, found.Ref())
		}
	}
	for _, ref := range slices.SortedFunc(maps.Keys(v.items), models.Ref.Compare) {
		v.fault("drift: %s is in history, but not in its table", ref.Message())
	}
	return nil
}
