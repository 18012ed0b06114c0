package store

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Consent names the other teams that read through what a change alters. It is fixed when a version enters review,
// and brought up to date when that is published. What they read is stored apart, since lists do not need it.
type Consent struct {
	// Fixed is not set in a draft, nor in a change that entered review before featreg asked for consent.
	Fixed bool `json:"fixed,omitempty"`
	// Incident is set if the change adopts drift, or reverts a release of the last day.
	Incident  models.Exemption `json:"incident,omitempty"`
	Consumers []Consumer       `json:"consumers,omitempty"`
}

// Consumer is the stored part of a [models.Consumer].
type Consumer struct {
	Team     string           `json:"team"`
	OnlyTold models.Exemption `json:"only_told,omitempty"`
	// Approvers and Overruled are set when the change is published.
	Approvers []string `json:"approvers,omitempty"`
	Overruled bool     `json:"overruled,omitempty"`
}

// SaveDependences stores what each of a change's consumers reads through it, in place of an earlier version's.
func SaveDependences(tx *gorm.DB, change *Change, byTeam map[string]*models.Dependence) error {
	if len(change.Consent.Consumers) == 0 {
		return nil // nothing will read an earlier version's
	}
	if err := database.Exec(tx, "DELETE FROM featreg_change_consumers WHERE change_id = ?", change.ID); err != nil {
		return fmt.Errorf("clear the consumers of change %d: %w", change.ID, err)
	}
	rows := database.NewInserter(tx, "featreg_change_consumers (change_id, team, dependence)")
	for _, consumer := range change.Consent.Consumers {
		encoded, err := json.Marshal(byTeam[consumer.Team])
		if err != nil {
			return fmt.Errorf("encode what the team %s reads: %w", consumer.Team, err)
		}
		if err := rows.Add(change.ID, consumer.Team, string(encoded)); err != nil {
			return fmt.Errorf("save the consumers of change %d: %w", change.ID, err)
		}
	}
	if err := rows.Flush(); err != nil {
		return fmt.Errorf("save the consumers of change %d: %w", change.ID, err)
	}
	return nil
}

// Dependences returns what [SaveDependences] stored. It costs no query for a change without consumers.
func Dependences(tx *gorm.DB, change *Change) (map[string]*models.Dependence, error) {
	byTeam := make(map[string]*models.Dependence, len(change.Consent.Consumers))
	if len(change.Consent.Consumers) == 0 {
		return byTeam, nil
	}
	const query = "SELECT team, dependence FROM featreg_change_consumers WHERE change_id = ?"
	err := database.Each(tx, query, []any{change.ID}, func(row []sql.RawBytes) error {
		dependence := &models.Dependence{}
		byTeam[string(row[0])] = dependence
		return json.Unmarshal(row[1], dependence)
	})
	if err != nil {
		return nil, fmt.Errorf("read the consumers of change %d: %w", change.ID, err)
	}
	return byTeam, nil
}
