package browse

import (
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/internal/tables"
	"github.com/featreg/featreg/models"
)

// replayHistory applies each release in turn, and checks it against the audit log and the one before.
func (v *verifier) replayHistory(tx *gorm.DB) error {
	var last store.Release
	var digest models.Digest
	err := store.EachRelease(tx, func(release *store.StoredRelease) {
		if release.Revision > last.Revision+1 {
			v.missing("release", last.Revision+1, release.Revision-1)
		}
		v.checkAgainstAudit(release)
		v.apply(release)
		if digest+state.DigestChange(release.Edits) != release.Cursor().Digest {
			v.fault("release %d does not add up to the digest that routers were given", release.Revision)
		}
		v.Releases++
		last = release.Release
		digest = release.Cursor().Digest
	})
	if err != nil {
		return fmt.Errorf("replay history: %w", err)
	}
	v.checkEndOfHistory(last)

	strays, err := store.StrayVersions(tx)
	if err != nil {
		return fmt.Errorf("look for versions without a release: %w", err)
	}
	if strays > 0 {
		v.fault("featreg_versions has rows that belong to no release: %d", strays)
	}
	return nil
}

func (v *verifier) checkEndOfHistory(last store.Release) {
	latest := v.state.Revision
	for revision := range v.seals {
		latest = max(latest, revision)
	}
	if last.Revision < latest {
		v.missing("history was cut off: release", last.Revision+1, latest)
	} else if last.Revision != v.state.Revision || last.Stamp != v.state.ReleaseStamp {
		v.fault("history does not end with the release that featreg wrote last, which was %d", v.state.Revision)
	}
}

func (v *verifier) checkAgainstAudit(release *store.StoredRelease) {
	seal, recorded := v.seals[release.Revision]
	if !recorded {
		v.fault("release %d is not in the audit log", release.Revision)
	} else if seal != release.Seal {
		v.fault("release %d was changed after it was published", release.Revision)
	}
	signedOff := v.signOffs[signOff{subject: state.ChangeSubject(release.ChangeID), actor: release.SignedOffBy}]
	if release.EmergencyReason != "" && !release.Flagged && !signedOff {
		v.fault("release %d was an emergency and is no longer flagged, but its sign-off is not in the audit log",
			release.Revision)
	}
}

func (v *verifier) apply(release *store.StoredRelease) {
	for _, edit := range release.Edits {
		ref := edit.Ref()
		if !sameVersion(v.items[ref], edit.Before) {
			v.fault("release %d starts from a version of %s that earlier releases do not lead to",
				release.Revision, ref.Message())
		}
		if edit.After == nil {
			delete(v.items, ref)
		} else {
			v.items[ref] = edit.After
		}
	}
}

func sameVersion(a, b *models.Item) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Revision == b.Revision && slices.Equal(a.Row, b.Row)
}

// compareTables compares what history leads to with the three tables. It takes from v.items each item that has a row.
func (v *verifier) compareTables(tx *gorm.DB, located *tables.Tables) error {
	v.Items = len(v.items)
	described, err := located.Describe(tx)
	if v.Items == 0 && models.CodeOf(err) == models.Unavailable {
		return nil // users were added, but the first serve has yet to make the tables
	}
	if err != nil {
		return err
	}
	for _, kind := range models.Kinds() {
		rows, err := described.ReadAll(tx, kind)
		if err != nil {
			return err
		}
		for _, id := range slices.Sorted(maps.Keys(rows.Items)) {
			v.compareRow(described.Schema.Table(kind), rows.Items[id])
		}
	}
	for _, ref := range slices.SortedFunc(maps.Keys(v.items), models.Ref.Compare) {
		if ref.Kind.HasTable() {
			v.fault("drift: %s is in history, but not in its table", ref.Message())
		}
	}
	return nil
}

func (v *verifier) compareRow(table *models.Table, found *models.Item) {
	ref := found.Ref()
	published := v.items[ref]
	delete(v.items, ref)
	if published == nil {
		v.fault("drift: %s is in %s, but not in history", ref.Message(), table.Name)
	} else if !table.SameRow(published, found) {
		v.fault("drift: %s in %s is not as release %d left it", ref.Message(), table.Name, published.Revision)
	}
}
