package auth

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/models"
)

// Provider is a kind of service that can say who someone is.
type Provider string

// The providers.
const (
	OIDC Provider = "oidc"
	LDAP Provider = "ldap"
)

// Account names someone at a provider, as "provider:id". Unlike a user name or an
// e-mail address, the id is never changed or given to someone else.
type Account string

const maxAccountBytes = 1024

// Account returns the provider's account with that id.
func (p Provider) Account(id string) Account { return Account(string(p) + ":" + id) }

// Provider returns where the account is, or "" if it is not well formed.
func (a Account) Provider() Provider {
	name, id, _ := strings.Cut(string(a), ":")
	if id == "" || len(a) > maxAccountBytes {
		return ""
	}
	provider := Provider(name)
	if provider != OIDC && provider != LDAP {
		return ""
	}
	return provider
}

// Person is someone as a provider describes them.
type Person struct {
	Account     Account
	Name        string
	DisplayName string
	Email       string
	// Login is the name by which LDAP found them, and by which it is asked about them later.
	Login string
	// Roles are what their groups give them.
	Roles []models.Grant
	// GroupsUnknown says why the provider could not list their groups. Roles then holds only
	// what everyone gets, and this is the refusal to give if they need more.
	GroupsUnknown error
}

// Identity ties an account to a user.
type Identity struct {
	Account  Account `gorm:"primaryKey"`
	UserName string
	Login    string
	// Founding is set if the user was made for this account, and not by an admin.
	Founding bool
	// Roles are what the account's groups gave when the provider last confirmed it.
	Roles []models.Grant `gorm:"serializer:json"`
	// ConfirmedAt is 0 once the account is gone, or its roles have lapsed.
	ConfirmedAt database.Millis
}

// TableName tells gorm where identities are stored.
func (Identity) TableName() string { return "featreg_identities" }

// Save adds or updates the identity. Teams that its roles name are created.
func (id *Identity) Save(tx *gorm.DB) error {
	roles, err := prepareRoles(tx, id.Roles)
	if err != nil {
		return err
	}
	id.Roles = roles
	if err := tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(id).Error; err != nil {
		return fmt.Errorf("save the account %s: %w", id.Account, err)
	}
	return nil
}

// Delete removes the identity, and with it the roles that it gave.
func (id *Identity) Delete(tx *gorm.DB) error {
	if err := tx.Delete(id).Error; err != nil {
		return fmt.Errorf("delete the account %s: %w", id.Account, err)
	}
	return nil
}

// Identities lists those that agree with the filter in each field that it sets.
func Identities(tx *gorm.DB, filter Identity) ([]Identity, error) {
	var found []Identity
	if err := tx.Where(&filter).Order("account").Find(&found).Error; err != nil {
		return nil, fmt.Errorf("read the providers' accounts: %w", err)
	}
	return found, nil
}

// FindIdentity returns the identity of an account, or nil if it is tied to no user.
func FindIdentity(tx *gorm.DB, account Account) (*Identity, error) {
	found, err := Identities(tx, Identity{Account: account})
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// addGroupRoles gives each user the roles of all their accounts.
func addGroupRoles(tx *gorm.DB, users map[string]*models.User) error {
	identities, err := Identities(tx, Identity{})
	if err != nil {
		return err
	}
	for _, id := range identities {
		user := users[id.UserName]
		if user == nil {
			continue
		}
		user.GroupRoles = append(user.GroupRoles, id.Roles...)
		slices.Sort(user.GroupRoles)
		user.GroupRoles = slices.Compact(user.GroupRoles)
	}
	return nil
}
