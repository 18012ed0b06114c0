package store

import (
	"bytes"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Anchor names an entry of the audit log and, through its hash, all that came before it.
// The zero Anchor is the start of the log.
type Anchor struct {
	ID   int64
	Hash string
}

func (a Anchor) String() string { return fmt.Sprintf("%d-%s", a.ID, a.Hash) }

// UnmarshalText is the inverse of [Anchor.String].
func (a *Anchor) UnmarshalText(text []byte) error {
	number, hash, _ := strings.Cut(string(text), "-")
	id, err := strconv.ParseInt(number, 10, 64)
	if err != nil || id < 1 || len(hash) != hex.EncodedLen(sha256.Size) {
		return fmt.Errorf("%q is not an anchor: give one that `featreg verify` printed", text)
	}
	*a = Anchor{ID: id, Hash: hash}
	return nil
}

// record is the input of a hash. Each field has its length in front, so that text cannot
// move from one to the next. The order of fields is part of the stored format.
type record []byte

func (r record) text(fields ...string) record {
	for _, field := range fields {
		r = append(r.number(int64(len(field))), field...)
	}
	return r
}

func (r record) list(fields []string) record { return r.number(int64(len(fields))).text(fields...) }

func (r record) number(fields ...int64) record {
	for _, field := range fields {
		r = binary.AppendVarint(r, field)
	}
	return r
}

func (r record) hash() string {
	sum := sha256.Sum256(r)
	return hex.EncodeToString(sum[:])
}

// HashAfter returns the hash that the entry must have if it follows that hash.
func (e *AuditEntry) HashAfter(previous string) string {
	return record{}.number(e.ID, int64(e.At), e.Revision).text(previous, e.Actor, e.Address, e.Action, e.Subject, e.Detail, e.Seal).hash()
}

// AppendAudit adds an entry after end, which comes from the locked state, and returns the new end.
func AppendAudit(tx *gorm.DB, end Anchor, e AuditEntry) (Anchor, error) {
	e.ID = end.ID + 1
	e.Hash = e.HashAfter(end.Hash)
	return Anchor{ID: e.ID, Hash: e.Hash}, database.Exec(tx,
		"INSERT INTO featreg_audit (id, at, actor, address, action, subject, detail, revision, seal, hash) VALUES "+database.Placeholders(10),
		e.ID, int64(e.At), e.Actor, e.Address, e.Action, e.Subject, e.Detail, e.Revision, e.Seal, e.Hash)
}

// HasAuditEntry reports whether the log holds the entry that an anchor names.
func HasAuditEntry(tx *gorm.DB, anchor Anchor) (bool, error) {
	entry, err := First[AuditEntry](tx.Where("id = ? AND hash = ?", anchor.ID, anchor.Hash))
	return entry != nil, err
}

// AuditAfter returns the first entries that follow an anchor, oldest first.
func AuditAfter(tx *gorm.DB, anchor Anchor) (entries []AuditEntry, err error) {
	err = tx.Where("id > ?", anchor.ID).Order("id").Limit(walkBatch).Find(&entries).Error
	return entries, err
}

// walkBatch bounds what a walk through a whole table holds in memory.
const walkBatch = 1000

// EachAuditEntry visits the whole audit log, oldest first.
func EachAuditEntry(tx *gorm.DB, visit func(*AuditEntry)) error {
	var batch []AuditEntry
	return tx.FindInBatches(&batch, walkBatch, func(*gorm.DB, int) error {
		for i := range batch {
			visit(&batch[i])
		}
		return nil
	}).Error
}

type versionHash [sha256.Size]byte

func hashVersion(ref models.Ref, before, after []byte) versionHash {
	head := record{}.text(string(ref.Kind)).number(ref.ID, int64(len(before)))
	return sha256.Sum256(slices.Concat(head, before, after))
}

// seal hashes all of a release that never changes, which leaves out its sign-off.
func (r *Release) seal(versions []versionHash) string {
	sealed := record{}.
		number(r.Revision, r.ChangeID, int64(r.PublishedAt), int64(r.Tally.Added), int64(r.Tally.Changed), int64(r.Tally.Deleted)).
		text(r.Stamp, r.FeedCursor, r.Title, string(r.Origin), r.Publisher, r.EmergencyReason, strconv.FormatBool(r.MetadataOnly)).
		list(r.Authors).list(r.Approvers).list(r.Teams)
	slices.SortFunc(versions, func(a, b versionHash) int { return bytes.Compare(a[:], b[:]) })
	for _, version := range versions {
		sealed = append(sealed, version[:]...)
	}
	return sealed.hash()
}

// StoredRelease is a release as the database holds it now.
type StoredRelease struct {
	Release
	// Edits leave out those that cannot be decoded. Seal covers them all the same.
	Edits []models.Edit
	Seal  string
}

// EachRelease visits all of history, oldest first.
func EachRelease(tx *gorm.DB, visit func(*StoredRelease)) error {
	var batch []Release
	return tx.FindInBatches(&batch, walkBatch, func(*gorm.DB, int) error {
		for _, release := range batch {
			stored := StoredRelease{Release: release}
			var versions []versionHash
			err := database.Each(tx, "SELECT kind, item_id, item_before, item_after FROM featreg_versions WHERE revision = ?",
				[]any{release.Revision}, func(row []sql.RawBytes) error {
					ref := refOf(row[0], row[1])
					versions = append(versions, hashVersion(ref, row[2], row[3]))
					if edit, err := decodeSides(ref, row[2], row[3]); err == nil {
						stored.Edits = append(stored.Edits, edit)
					}
					return nil
				})
			if err != nil {
				return err
			}
			stored.Seal = release.seal(versions)
			visit(&stored)
		}
		return nil
	}).Error
}

// StrayVersions counts the versions of items that belong to no release.
func StrayVersions(tx *gorm.DB) (count int64, err error) {
	err = tx.Model(&versionRecord{}).Where("revision NOT IN (SELECT revision FROM featreg_releases)").Count(&count).Error
	return count, err
}
