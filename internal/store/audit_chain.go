package store

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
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

// HashAfter returns the hash that the entry must have if it follows that hash.
func (e *AuditEntry) HashAfter(previous string) string {
	return hashInput{}.
		number(e.ID, int64(e.At), e.Revision).
		text(previous, e.Actor, e.Address, e.Action, e.Subject, e.Detail, e.Seal).
		hash()
}

// AppendAudit adds an entry after end, which comes from the locked state, and returns the new end.
func AppendAudit(tx *gorm.DB, end Anchor, e AuditEntry) (Anchor, error) {
	e.ID = end.ID + 1
	e.Hash = e.HashAfter(end.Hash)
	const columns = "id, at, actor, address, action, subject, detail, revision, seal, hash"
	values := []any{e.ID, int64(e.At), e.Actor, e.Address, e.Action, e.Subject, e.Detail, e.Revision, e.Seal, e.Hash}
	insert := "INSERT INTO featreg_audit (" + columns + ") VALUES " + database.Placeholders(len(values))
	if err := database.Exec(tx, insert, values...); err != nil {
		return Anchor{}, fmt.Errorf("add %s to the audit log: %w", e.Action, err)
	}
	return Anchor{ID: e.ID, Hash: e.Hash}, nil
}

// HasAuditEntry reports whether the log holds the entry that an anchor names.
func HasAuditEntry(tx *gorm.DB, anchor Anchor) (bool, error) {
	entry, err := First[AuditEntry](tx.Where("id = ? AND hash = ?", anchor.ID, anchor.Hash))
	return entry != nil, err
}

// AuditAfter returns the first entries that follow an anchor, oldest first.
func AuditAfter(tx *gorm.DB, anchor Anchor) ([]AuditEntry, error) {
	var entries []AuditEntry
	if err := tx.Where("id > ?", anchor.ID).Order("id").Limit(walkBatch).Find(&entries).Error; err != nil {
		return nil, fmt.Errorf("read the audit log after entry %d: %w", anchor.ID, err)
	}
	return entries, nil
}

// walkBatch bounds what a walk through a whole table holds in memory.
const walkBatch = 1000

// EachAuditEntry visits the whole audit log, oldest first.
func EachAuditEntry(tx *gorm.DB, visit func(*AuditEntry)) error {
	var batch []AuditEntry
	visitBatch := func(*gorm.DB, int) error {
		for i := range batch {
			visit(&batch[i])
		}
		return nil
	}
	if err := tx.FindInBatches(&batch, walkBatch, visitBatch).Error; err != nil {
		return fmt.Errorf("read the audit log: %w", err)
	}
	return nil
}
