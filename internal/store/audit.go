package store

import (
	"iter"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// AuditEntry is a row of featreg_audit.
type AuditEntry struct {
	ID      int64 `gorm:"primaryKey;autoIncrement:false"`
	At      database.Millis
	Actor   string
	Address string
	Action  string
	Subject string
	Detail  string
	// Revision and Seal are set on the entry that records a release. They bring history under the chain.
	Revision int64
	Seal     string
	Hash     string
}

// TableName tells gorm where the audit log is stored.
func (AuditEntry) TableName() string { return "featreg_audit" }

// AuditFilter picks entries of the audit log. Zero fields do not filter.
type AuditFilter struct {
	Actor string
	// Action is one action, such as "change.approved", or a group, such as "change".
	Action  string
	Subject string
	Since   time.Time
	Until   time.Time // excluded
}

// Audit pages through the entries that match.
func Audit(tx *gorm.DB, filter AuditFilter, w Window) (models.Page[models.AuditEntry], error) {
	return auditPage(tx, filter, w, nil)
}

// AllAudit yields the entries that match, newest first. It holds no connection between pages.
func AllAudit(tx *gorm.DB, filter AuditFilter) iter.Seq2[models.AuditEntry, error] {
	// A total is given so that it is not counted for each page, which would make the whole walk quadratic.
	unusedTotal := new(int64)
	return models.AllPages(func(cursor string) (models.Page[models.AuditEntry], error) {
		return auditPage(tx, filter, Window{Cursor: cursor, Limit: models.MaxPageSize}, unusedTotal)
	})
}

func auditPage(tx *gorm.DB, filter AuditFilter, w Window, total *int64) (models.Page[models.AuditEntry], error) {
	query := tx.Where(&AuditEntry{Actor: filter.Actor, Subject: filter.Subject})
	if filter.Action != "" {
		// "/" sorts just after ".", so this range holds the action and all of its group.
		query = query.Where("action >= ? AND action < ?", filter.Action, filter.Action+"/")
	}
	if !filter.Since.IsZero() {
		query = query.Where("at >= ?", database.MillisOf(filter.Since))
	}
	if !filter.Until.IsZero() {
		query = query.Where("at < ?", database.MillisOf(filter.Until))
	}
	return ReadPage(query, "id", w, total, func(e *AuditEntry) (models.AuditEntry, int64) {
		return models.AuditEntry{
			ID:      e.ID,
			At:      e.At.Time(),
			Actor:   e.Actor,
			Address: e.Address,
			Action:  e.Action,
			Subject: e.Subject,
			Detail:  e.Detail,
		}, e.ID
	})
}
