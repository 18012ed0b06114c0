package auth

import (
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

type userRecord struct {
	Name         string `gorm:"primaryKey"`
	DisplayName  string
	Email        string
	Service      bool
	Disabled     bool
	Roles        []models.Grant `gorm:"serializer:json"`
	PasswordHash string
	CreatedAt    database.Millis `gorm:"autoCreateTime:false"`
}

func (userRecord) TableName() string { return "featreg_users" }

func (r *userRecord) user() *models.User {
	return &models.User{
		Name: r.Name, DisplayName: r.DisplayName, Email: r.Email, Service: r.Service,
		Disabled: r.Disabled, Roles: r.Roles, CreatedAt: r.CreatedAt.Time(),
	}
}

// SaveUser checks a user, gives its roles their one spelling, and adds or updates it.
// Teams that the roles name are created. The password stays as it is.
func SaveUser(tx *gorm.DB, user *models.User) error {
	if why := models.CheckText("display_name", user.DisplayName, models.MaxNameChars); !why.IsZero() {
		return models.RefuseField("display_name", "%s", why)
	}
	if err := models.CheckEmail("email", user.Email); err != nil && user.Email != "" {
		return err
	}
	roles, err := settleGrants(tx, user.Roles)
	if err != nil {
		return err
	}
	user.Roles = roles
	return tx.Clauses(clause.OnConflict{
		Columns:   []clause.Column{{Name: "name"}},
		DoUpdates: clause.AssignmentColumns([]string{"display_name", "email", "disabled", "roles"}),
	}).Create(&userRecord{
		Name: user.Name, DisplayName: user.DisplayName, Email: user.Email, Service: user.Service,
		Disabled: user.Disabled, Roles: user.Roles, CreatedAt: database.MillisOf(user.CreatedAt),
	}).Error
}

// settleGrants returns roles in their one spelling and order, and creates the teams that they name.
func settleGrants(tx *gorm.DB, given []models.Grant) ([]models.Grant, error) {
	roles, teams := []models.Grant{}, []string{}
	for _, text := range given {
		grant, err := models.ParseGrant(string(text))
		if err != nil {
			return nil, err
		}
		roles = append(roles, grant)
		if _, team := grant.Split(); team != "" {
			teams = append(teams, team)
		}
	}
	slices.Sort(roles)
	return slices.Compact(roles), EnsureTeams(tx, teams)
}
