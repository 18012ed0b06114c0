package auth

import (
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
	if provider := Provider(name); id != "" && len(a) <= maxAccountBytes && (provider == OIDC || provider == LDAP) {
		return provider
	}
	return ""
}

// Person is someone as a provider describes them.
type Person struct {
	Account                  Account
	Name, DisplayName, Email string
	// Login is the name by which LDAP found them, and can again.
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
func (id *Identity) Save(tx *gorm.DB) (err error) {
	if id.Roles, err = settleGrants(tx, id.Roles); err != nil {
		return err
	}
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(id).Error
}

// Identities lists those that match each field of like that is set.
func Identities(tx *gorm.DB, like Identity) (found []Identity, err error) {
	err = tx.Where(&like).Order("account").Find(&found).Error
	return found, err
}

func addGroupRoles(tx *gorm.DB, users map[string]*models.User) error {
	identities, err := Identities(tx, Identity{})
	for _, id := range identities {
		if user := users[id.UserName]; user != nil {
			user.GroupRoles = slices.Compact(slices.Sorted(slices.Values(append(user.GroupRoles, id.Roles...))))
		}
	}
	return err
}
