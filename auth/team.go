package auth

import (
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

func newTeam(name string) models.Team { return models.Team{Name: name, Policy: models.DefaultPolicy()} }

// EnsureTeams creates those of the teams that do not exist.
func EnsureTeams(tx *gorm.DB, names []string) error {
	records := make([]teamRecord, len(names))
	for i, name := range names {
		records[i] = teamRecord(newTeam(name))
	}
	return tx.Clauses(clause.OnConflict{DoNothing: true}).CreateInBatches(records, 50).Error
}

// SaveTeam checks a team, and adds or updates it.
func SaveTeam(tx *gorm.DB, team models.Team) error {
	if why := models.CheckText("description", team.Description, models.MaxDescriptionChars); !why.IsZero() {
		return models.RefuseField("description", "%s", why)
	}
	if n := team.Policy.Approvals; n < 1 || n > maxApprovals {
		return models.RefuseField("policy.approvals", "a change needs from 1 to %s approvals", maxApprovals)
	}
	if n := team.Policy.RiskyApprovals; n < team.Policy.Approvals || n > maxApprovals {
		return models.RefuseField("policy.risky_approvals", "deletes and key changes need from %s to %s approvals", team.Policy.Approvals, maxApprovals)
	}
	record := teamRecord(team)
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&record).Error
}

// DeleteTeam removes a team.
func DeleteTeam(tx *gorm.DB, name string) error { return tx.Delete(&teamRecord{Name: name}).Error }
