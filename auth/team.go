package auth

import (
	"fmt"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/models"
)

// maxApprovals is more than any team asks for, and catches a slip of the finger.
const maxApprovals = 10

type teamRecord struct {
	Name        string `gorm:"primaryKey"`
	Description string
	Policy      models.Policy `gorm:"serializer:json"`
}

func (teamRecord) TableName() string { return "featreg_teams" }

func recordOf(team models.Team) teamRecord {
	return teamRecord{Name: team.Name, Description: team.Description, Policy: team.Policy}
}

func newTeam(name string) models.Team { return models.Team{Name: name, Policy: models.DefaultPolicy()} }

// loadTeams returns all teams by name. The default team is always among them.
func loadTeams(tx *gorm.DB) (map[string]models.Team, error) {
	var records []teamRecord
	if err := tx.Find(&records).Error; err != nil {
		return nil, fmt.Errorf("read the teams: %w", err)
	}
	teams := map[string]models.Team{models.DefaultTeam: newTeam(models.DefaultTeam)}
	for _, record := range records {
		teams[record.Name] = models.Team{Name: record.Name, Description: record.Description, Policy: record.Policy}
	}
	return teams, nil
}

// EnsureTeams creates those of the teams that do not exist.
func EnsureTeams(tx *gorm.DB, names []string) error {
	records := make([]teamRecord, len(names))
	for i, name := range names {
		records[i] = recordOf(newTeam(name))
	}
	if err := tx.Clauses(clause.OnConflict{DoNothing: true}).CreateInBatches(records, 50).Error; err != nil {
		return fmt.Errorf("create teams: %w", err)
	}
	return nil
}

// SaveTeam checks a team, and adds or updates it.
func SaveTeam(tx *gorm.DB, team models.Team) error {
	if err := models.CheckField("description", team.Description, models.MaxDescriptionChars); err != nil {
		return err
	}
	if n := team.Policy.Approvals; n < 1 || n > maxApprovals {
		return models.RefuseField("policy.approvals", "a change needs from 1 to %s approvals", maxApprovals)
	}
	if n := team.Policy.RiskyApprovals; n < team.Policy.Approvals || n > maxApprovals {
		return models.RefuseField("policy.risky_approvals",
			"risky changes need from %s to %s approvals", team.Policy.Approvals, maxApprovals)
	}
	record := recordOf(team)
	if err := tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&record).Error; err != nil {
		return fmt.Errorf("save the team %s: %w", team.Name, err)
	}
	return nil
}

// DeleteTeam removes a team.
func DeleteTeam(tx *gorm.DB, name string) error {
	if err := tx.Delete(&teamRecord{Name: name}).Error; err != nil {
		return fmt.Errorf("delete the team %s: %w", name, err)
	}
	return nil
}
