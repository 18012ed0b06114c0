package store

import (
	"fmt"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/models"
)

// ChangeFilter picks changes. Zero fields do not filter.
type ChangeFilter struct {
	Statuses []models.Status
	Author   string
	Team     string
	Text     string // in the title
	Item     *models.Ref
}

// DependsOnApprovals reports whether the filter tells approved changes from those in review, which SQL cannot do.
func (f ChangeFilter) DependsOnApprovals() bool {
	return slices.Contains(f.Statuses, models.InReview) != slices.Contains(f.Statuses, models.Approved)
}

// query selects the changes that match, whatever their status.
func (f ChangeFilter) query(tx *gorm.DB) *gorm.DB {
	query := tx.Model(&Change{}).Where(&Change{Author: models.NameKey(f.Author)})
	if f.Team != "" {
		query = query.Where("INSTR(teams, ?) > 0", string(models.Quote(models.NameKey(f.Team))))
	}
	if f.Text != "" {
		query = query.Where("INSTR(LOWER(title), LOWER(?)) > 0", f.Text)
	}
	if f.Item != nil {
		const edited = "SELECT change_id, version FROM featreg_change_edits WHERE kind = ? AND item_id = ?"
		query = query.Where("(id, version) IN ("+edited+")", f.Item.Kind, f.Item.ID)
	}
	return query
}

// StatusFunc works out the status that users see, from a change's Status and the fields of [reviewColumns].
type StatusFunc func(*Change) models.Status

// Changes pages through the changes that match.
func Changes(tx *gorm.DB, filter ChangeFilter, w Window, statusOf StatusFunc) (models.Page[models.Change], error) {
	show := func(c *Change) (models.Change, int64) { return c.Model(statusOf(c)), c.ID }
	if !filter.DependsOnApprovals() {
		query := filter.query(tx)
		if len(filter.Statuses) > 0 {
			query = query.Where("status IN ?", filter.Statuses)
		}
		return ReadPage(query, "id", w, nil, show)
	}

	// Changes in review or approved are picked here, by id. Those of any other status are left to SQL.
	pending, err := PendingIDs(tx, filter, statusOf)
	if err != nil {
		return models.Page[models.Change]{}, err
	}
	var picked []int64
	var others []models.Status
	for _, status := range filter.Statuses {
		if slices.Contains(pendingStatuses(), status) {
			picked = pending[status]
		} else {
			others = append(others, status)
		}
	}
	var total int64
	if len(others) > 0 {
		if err := filter.query(tx).Where("status IN ?", others).Count(&total).Error; err != nil {
			return models.Page[models.Change]{}, fmt.Errorf("count changes: %w", err)
		}
	}
	total += int64(len(picked))
	query := filter.query(tx).Where("status IN ? OR id IN ?", others, idsInWindow(picked, w))
	return ReadPage(query, "id", w, &total, show)
}

// idsInWindow takes ids, newest first. It keeps those that can be on the page,
// and one more to show whether another page follows.
func idsInWindow(ids []int64, w Window) []int64 {
	if below, ok := models.ParseID(w.Cursor); ok {
		ids = slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return id >= below })
	}
	return ids[:min(len(ids), w.Size()+1)]
}
