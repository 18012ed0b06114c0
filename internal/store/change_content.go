package store

import (
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Content is the edits of one version of a change, ready to be stored.
type Content struct {
	Edits       []models.Edit
	Fingerprint string
	bodies      [][]byte
}

// NewContent encodes edits.
func NewContent(edits []models.Edit) Content {
	content := Content{Edits: edits, bodies: make([][]byte, len(edits))}
	hash := sha256.New()
	for i, edit := range edits {
		content.bodies[i] = encodeEdit(edit)
		hash.Write(fmt.Appendln(nil, edit.Kind, edit.ID))
		hash.Write(content.bodies[i])
	}
	content.Fingerprint = hex.EncodeToString(hash.Sum(nil))
	return content
}

// AddContent stores the edits of a change's current version.
func AddContent(tx *gorm.DB, change *Change, content Content) error {
	rows := database.NewInserter(tx, "featreg_change_edits (change_id, version, position, kind, item_id, body)")
	for i, edit := range content.Edits {
		if err := rows.Add(change.ID, change.Version, i, string(edit.Kind), edit.ID, content.bodies[i]); err != nil {
			return fmt.Errorf("save the edits of change %d: %w", change.ID, err)
		}
	}
	if err := rows.Flush(); err != nil {
		return fmt.Errorf("save the edits of change %d: %w", change.ID, err)
	}
	return nil
}

// ChangeEdits returns the edits of one version of a change.
func ChangeEdits(tx *gorm.DB, id int64, version int) ([]models.Edit, error) {
	const query = `SELECT kind, item_id, body FROM featreg_change_edits
		WHERE change_id = ? AND version = ? ORDER BY position`
	var edits []models.Edit
	err := database.Each(tx, query, []any{id, version}, func(row []sql.RawBytes) error {
		edit, err := decodeEdit(refOf(row[0], row[1]), row[2])
		if err != nil {
			return err
		}
		edits = append(edits, edit)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the edits of change %d: %w", id, err)
	}
	return edits, nil
}
