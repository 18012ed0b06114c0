package auth

import (
	"fmt"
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
		Name:        r.Name,
		DisplayName: r.DisplayName,
		Email:       r.Email,
		Service:     r.Service,
		Disabled:    r.Disabled,
		Roles:       r.Roles,
		CreatedAt:   r.CreatedAt.Time(),
	}
}

// loadUsers returns all users by name, with the roles that their groups give.
func loadUsers(tx *gorm.DB) (map[string]*models.User, error) {
	var records []userRecord
	if err := tx.Find(&records).Error; err != nil {
		return nil, fmt.Errorf("read the users: %w", err)
	}
	users := make(map[string]*models.User, len(records))
	for i := range records {
		users[records[i].Name] = records[i].user()
	}
	if err := addGroupRoles(tx, users); err != nil {
		return nil, err
	}
	return users, nil
}

// SaveUser checks a user, gives its roles their one spelling, and adds or updates it.
// Teams that the roles name are created. The password stays as it is.
func SaveUser(tx *gorm.DB, user *models.User) error {
	if err := models.CheckField("display_name", user.DisplayName, models.MaxNameChars); err != nil {
		return err
	}
	if err := models.CheckEmail("email", user.Email); err != nil && user.Email != "" {
		return err
	}
	roles, err := prepareRoles(tx, user.Roles)
	if err != nil {
		return err
	}
	user.Roles = roles
	record := userRecord{
		Name:        user.Name,
		DisplayName: user.DisplayName,
		Email:       user.Email,
		Service:     user.Service,
		Disabled:    user.Disabled,
		Roles:       user.Roles,
		CreatedAt:   database.MillisOf(user.CreatedAt),
	}
	orUpdate := clause.OnConflict{
		Columns:   []clause.Column{{Name: "name"}},
		DoUpdates: clause.AssignmentColumns([]string{"display_name", "email", "disabled", "roles"}),
	}
	if err := tx.Clauses(orUpdate).Create(&record).Error; err != nil {
		return fmt.Errorf("save the user %s: %w", user.Name, err)
	}
	return nil
}

// prepareRoles returns roles in their one spelling and order, and creates the teams that they name.
func prepareRoles(tx *gorm.DB, given []models.Grant) ([]models.Grant, error) {
	roles := []models.Grant{} // stored as [], not as null
	var teams []string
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
	if err := EnsureTeams(tx, teams); err != nil {
		return nil, err
	}
	slices.Sort(roles)
	return slices.Compact(roles), nil
}
