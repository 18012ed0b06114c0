package registry

import (
	"fmt"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
)

// adminAccess says how surely someone can still administer featreg, from worst to best.
type adminAccess int

const (
	noAdmin adminAccess = iota
	serviceAdmin
	personAdmin // has no way to sign in yet
	linkedAdmin // has an account that its provider has not confirmed lately
	signInAdmin // has a password, or a confirmed account
)

// keepingAnAdmin makes a change to a user, and refuses it if it leaves the admins with less
// access than before. Access that was below guarded may be lost.
func (tx *txn) keepingAnAdmin(name string, guarded adminAccess, change func() error) error {
	if !tx.directory.Can(name, auth.Manage, auth.Everywhere) {
		return change()
	}
	before, err := tx.bestAdminAccess(tx.directory)
	if err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	changed, err := auth.Load(tx.db)
	if err != nil {
		return fmt.Errorf("read the users: %w", err)
	}
	after, err := tx.bestAdminAccess(changed)
	switch {
	case err != nil:
		return err
	case after >= before, before < guarded:
		return nil
	case before >= linkedAdmin:
		return models.Refuse(models.Conflicting,
			"%s is the last admin who can sign in; give another admin a password first", name)
	}
	return models.Refuse(models.Conflicting, "%s is the last admin; make someone else an admin first", name)
}

func (tx *txn) bestAdminAccess(directory *auth.Directory) (adminAccess, error) {
	best := noAdmin
	for _, admin := range directory.Admins() {
		access, err := tx.accessOf(admin)
		if err != nil {
			return noAdmin, err
		}
		best = max(best, access)
	}
	return best, nil
}

func (tx *txn) accessOf(admin models.User) (adminAccess, error) {
	if admin.Service {
		return serviceAdmin, nil
	}
	hash, err := auth.FindPasswordHash(tx.db, admin.Name)
	if err != nil {
		return noAdmin, err
	}
	if hash.Usable() {
		return signInAdmin, nil
	}
	identities, err := auth.Identities(tx.db, auth.Identity{UserName: admin.Name})
	if err != nil {
		return noAdmin, fmt.Errorf("read the accounts of %s: %w", admin.Name, err)
	}
	access := personAdmin
	for _, identity := range identities {
		if identity.ConfirmedAt != 0 && !tx.providerIsOff(identity.Account.Provider()) {
			return signInAdmin, nil
		}
		access = linkedAdmin
	}
	return access, nil
}

// providerIsOff is false for the operator, whose commands are not told about providers.
func (tx *txn) providerIsOff(provider auth.Provider) bool {
	return !tx.actor.operator && provider == auth.LDAP && tx.r.config.Providers.LDAP == nil
}
