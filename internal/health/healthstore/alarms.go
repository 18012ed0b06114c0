package healthstore

import (
	"database/sql"
	"encoding/json"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/health/baseline"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Alarm is a feature or a registration that is unwell, or lately was. Whoever writes it holds the lock on the state.
type Alarm struct {
	Item     models.Ref `json:"item"`
	Incident Incident   `json:"incident"`
	// Teams are those that were told.
	Teams []string `json:"teams"`
	// EndedAt is zero while it is unwell.
	Since   time.Time `json:"since"`
	EndedAt time.Time `json:"ended_at,omitzero"`
	// Baseline stays as it was before the outage. Outage is the reads that raised the alarm.
	Baseline baseline.Baseline  `json:"baseline"`
	Outage   models.Outcomes    `json:"outage"`
	Outcome  models.ReadOutcome `json:"outcome"`
	Before   float64            `json:"before"`
	After    float64            `json:"after"`
	Suspect  *models.HealthMark `json:"suspect,omitempty"`
}

// Incident is what the alarms share that were announced together.
type Incident struct {
	// Source is 0 for registrations that have none.
	Source int64           `json:"source"`
	At     database.Millis `json:"at"`
}

// IsOpen reports whether the item is still unwell. The alarm may be nil.
func (a *Alarm) IsOpen() bool { return a != nil && a.EndedAt.IsZero() }

// Alarms returns all alarms by item.
func Alarms(tx *gorm.DB) (map[models.Ref]*Alarm, error) {
	alarms := map[models.Ref]*Alarm{}
	err := database.Each(tx, "SELECT alarm FROM featreg_alarms", nil, func(row []sql.RawBytes) error {
		var alarm Alarm
		if err := json.Unmarshal(row[0], &alarm); err != nil {
			return err
		}
		alarms[alarm.Item] = &alarm
		return nil
	})
	return alarms, err
}

// SaveAlarms adds or replaces some alarms.
func SaveAlarms(tx *gorm.DB, alarms []*Alarm) error {
	rows := database.NewInserter(tx, "featreg_alarms (kind, item_id, alarm)")
	rows.OnConflict = store.Upsert(tx, "kind, item_id", "NEW", "alarm")
	for _, alarm := range alarms {
		encoded, err := json.Marshal(alarm)
		if err != nil {
			return err
		}
		if err := rows.Add(string(alarm.Item.Kind), alarm.Item.ID, string(encoded)); err != nil {
			return err
		}
	}
	return rows.Flush()
}

// DeleteAlarms forgets the alarms of some items.
func DeleteAlarms(tx *gorm.DB, items []models.Ref) error {
	for among := range store.AmongItems(items) {
		if err := database.Exec(tx, "DELETE FROM featreg_alarms WHERE "+among); err != nil {
			return err
		}
	}
	return nil
}
