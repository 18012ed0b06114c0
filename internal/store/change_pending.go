package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"math"

	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

// PendingIDs sorts the changes that are in review or approved into those two statuses, newest first.
// It ignores the filter's Statuses.
func PendingIDs(tx *gorm.DB, filter ChangeFilter, statusOf StatusFunc) (map[models.Status][]int64, error) {
	rows, err := filter.query(tx).Select("id, authors, approvers, teams, risky_teams, consent").
		Where("status IN ?", pendingStatuses()).Order("id DESC").Rows()
	if err != nil {
		return nil, fmt.Errorf("list pending changes: %w", err)
	}
	defer rows.Close()
	ids := map[models.Status][]int64{}
	// Many changes have the same teams and approvers, so each combination is worked out once.
	statuses := map[reviewColumns]models.Status{}
	for rows.Next() {
		var id int64
		var review reviewColumns
		err := rows.Scan(&id, &review.authors, &review.approvers, &review.teams, &review.riskyTeams, &review.consent)
		if err != nil {
			return nil, fmt.Errorf("list pending changes: %w", err)
		}
		status, known := statuses[review]
		if !known {
			change, err := review.decode()
			if err != nil {
				return nil, fmt.Errorf("read change %d: %w", id, err)
			}
			status = statusOf(change)
			statuses[review] = status
		}
		ids[status] = append(ids[status], id)
	}
	if err := rows.Err(); err != nil {
		return nil, fmt.Errorf("list pending changes: %w", err)
	}
	return ids, nil
}

// reviewColumns are the JSON columns that decide whether a pending change is approved.
type reviewColumns struct {
	authors, approvers, teams, riskyTeams, consent sql.NullString
}

func (r reviewColumns) decode() (*Change, error) {
	change := &Change{Status: models.InReview}
	columns := map[any]sql.NullString{
		&change.Authors:    r.authors,
		&change.Approvers:  r.approvers,
		&change.Teams:      r.teams,
		&change.RiskyTeams: r.riskyTeams,
		&change.Consent:    r.consent,
	}
	for field, column := range columns {
		if column.String == "" {
			continue
		}
		if err := json.Unmarshal([]byte(column.String), field); err != nil {
			return nil, err
		}
	}
	return change, nil
}

// pendingStatuses are those that the row of a change in review or approved can hold.
func pendingStatuses() []models.Status { return []models.Status{models.InReview, models.Approved} }

// PendingImports lists the newest imports of one size that are in review or approved.
func PendingImports(tx *gorm.DB, size models.Tally, limit int) ([]Change, error) {
	var changes []Change
	err := tx.Where("status IN ? AND origin = ?", pendingStatuses(), models.OriginImport).
		Where("added = ? AND changed = ? AND deleted = ?", size.Added, size.Changed, size.Deleted).
		Order("id DESC").Limit(limit).Find(&changes).Error
	if err != nil {
		return nil, fmt.Errorf("list pending imports: %w", err)
	}
	return changes, nil
}

// PendingWith returns a change that is in review or approved and has just those edits, or nil.
func PendingWith(tx *gorm.DB, fingerprint string) (*Change, error) {
	return First[Change](tx.Where("status IN ? AND fingerprint = ?", pendingStatuses(), fingerprint))
}

// EachPending visits the changes that are in review or approved, newest first, with only a few in memory at a time.
func EachPending(tx *gorm.DB, visit func(*Change)) error {
	const batchSize = 200
	below := int64(math.MaxInt64)
	for {
		var batch []Change
		older := tx.Where("status IN ? AND id < ?", pendingStatuses(), below)
		if err := older.Order("id DESC").Limit(batchSize).Find(&batch).Error; err != nil {
			return fmt.Errorf("list pending changes: %w", err)
		}
		for i := range batch {
			visit(&batch[i])
		}
		if len(batch) < batchSize {
			return nil
		}
		below = batch[len(batch)-1].ID
	}
}
