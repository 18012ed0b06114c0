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
	roles, teams := []models.Grant{}, []string{}
	for _, given := range user.Roles {
		grant, err := models.ParseGrant(string(given))
		if err != nil {
			return err
		}
		roles = append(roles, grant)
		if _, team := grant.Split(); team != "" {
			teams = append(teams, team)
		}
	}
	slices.Sort(roles)
	user.Roles = slices.Compact(roles)
	if err := EnsureTeams(tx, teams); err != nil {
		return err
	}
	return tx.Clauses(clause.OnConflict{
		Columns:   []clause.Column{{Name: "name"}},
		DoUpdates: clause.AssignmentColumns([]string{"display_name", "email", "disabled", "roles"}),
	}).Create(&userRecord{
		Name: user.Name, DisplayName: user.DisplayName, Email: user.Email, Service: user.Service,
		Disabled: user.Disabled, Roles: user.Roles, CreatedAt: database.MillisOf(user.CreatedAt),
	}).Error
}
