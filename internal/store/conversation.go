package store

import (
	"fmt"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Event is a row of featreg_change_events.
type Event struct {
	ID       int64
	ChangeID int64
	Type     models.EventType
	Actor    string
	Version  int
	Comment  string
	At       database.Millis
}

// TableName tells gorm where events are stored.
func (Event) TableName() string { return "featreg_change_events" }

func eventsOf(tx *gorm.DB, changeID int64) *gorm.DB {
	return tx.Model(&Event{}).Where("change_id = ?", changeID)
}

// readEvents returns a query's first events, up to [PageBytes] of comments, and whether it has more.
func readEvents(query *gorm.DB, most int) (events []models.ChangeEvent, more bool, err error) {
	rows, err := query.Select("id, type, actor, version, comment, at").Limit(most + 1).Rows()
	if err != nil {
		return nil, false, err
	}
	defer rows.Close()
	events = []models.ChangeEvent{}
	commentBytes := 0
	for rows.Next() {
		if len(events) == most || commentBytes >= PageBytes {
			return events, true, nil
		}
		var event models.ChangeEvent
		var at database.Millis
		if err := rows.Scan(&event.ID, &event.Type, &event.Actor, &event.Version, &event.Comment, &at); err != nil {
			return nil, false, err
		}
		event.At = at.Time()
		events = append(events, event)
		commentBytes += len(event.Comment)
	}
	return events, false, rows.Err()
}

// Events pages through a change's conversation, oldest first.
func Events(tx *gorm.DB, changeID int64, w Window) (models.Page[models.ChangeEvent], error) {
	var page models.Page[models.ChangeEvent]
	after, ok := models.ParseID(w.Cursor)
	if !ok && w.Cursor != "" {
		return page, ErrBadCursor()
	}
	events, more, err := readEvents(eventsOf(tx, changeID).Where("id > ?", after).Order("id"), w.Size())
	if err != nil {
		return page, fmt.Errorf("read the conversation of change %d: %w", changeID, err)
	}
	var total int64
	if err := eventsOf(tx, changeID).Count(&total).Error; err != nil {
		return page, fmt.Errorf("count the events of change %d: %w", changeID, err)
	}
	page.Items = events
	page.Total = int(total)
	if more {
		page.Next = models.Int(events[len(events)-1].ID).Text
	}
	return page, nil
}

// EventsBefore returns the events just before the one with an id, oldest first, and how many came earlier still.
// With an id of 0 it returns the last events of the conversation.
func EventsBefore(tx *gorm.DB, changeID, before int64, most int) ([]models.ChangeEvent, int64, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	events, more, err := readEvents(eventsOf(tx, changeID).Where("id < ?", before).Order("id DESC"), most)
	if err != nil {
		return nil, 0, fmt.Errorf("read the conversation of change %d: %w", changeID, err)
	}
	slices.Reverse(events)
	if !more {
		return events, 0, nil
	}
	var earlier int64
	if err := eventsOf(tx, changeID).Where("id < ?", events[0].ID).Count(&earlier).Error; err != nil {
		return nil, 0, fmt.Errorf("count the events of change %d: %w", changeID, err)
	}
	return events, earlier, nil
}

// CountRemarks counts the events of a change in which something was said.
func CountRemarks(tx *gorm.DB, changeID int64) (int64, error) {
	var count int64
	remarks := eventsOf(tx, changeID).Where("LENGTH(comment) > 0 AND type NOT IN ?", models.EventsWithoutRemark())
	if err := remarks.Count(&count).Error; err != nil {
		return 0, fmt.Errorf("count the remarks on change %d: %w", changeID, err)
	}
	return count, nil
}

// LastVersionSeen returns the version that someone last reviewed, wrote or commented on, or 0.
// A comment on the current version does not count, because it is no review of it.
func LastVersionSeen(tx *gorm.DB, change *Change, actor string) (int, error) {
	var version int
	seeing := []models.EventType{models.EventApproved, models.EventRejected, models.EventEdited, models.EventRebased}
	err := eventsOf(tx, change.ID).Where("actor = ?", actor).
		Where("(type IN ? OR type = ? AND version < ?)", seeing, models.EventCommented, change.Version).
		Order("id DESC").Limit(1).Select("version").Scan(&version).Error
	if err != nil {
		return 0, fmt.Errorf("find the version of change %d that %s last saw: %w", change.ID, actor, err)
	}
	return version, nil
}

// AddEvent adds to a change's conversation.
func AddEvent(tx *gorm.DB, e Event) error {
	const insert = "INSERT INTO featreg_change_events (change_id, type, actor, version, comment, at) VALUES "
	return database.Exec(tx, insert+database.Placeholders(6),
		e.ChangeID, string(e.Type), e.Actor, e.Version, e.Comment, int64(e.At))
}
