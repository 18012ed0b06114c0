package accounts

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// adminAccess says how surely someone can still administer featreg, from worst to best.
type adminAccess int

const (
	noAdmin      adminAccess = iota
	serviceAdmin             // is a service account
	personAdmin              // has no way to sign in yet
	linkedAdmin              // has an account that its provider has not confirmed lately
	signInAdmin              // has a password, or a confirmed account
)

// keepingAnAdmin makes a change to a user, and refuses it if the best access that any admin has
// gets worse. If that access was worse than guarded to begin with, the change always passes.
func (s *Service) keepingAnAdmin(tx *state.Tx, name string, guarded adminAccess, change func() error) error {
	if !tx.Directory.Can(name, auth.Manage, auth.Everywhere) {
		return change()
	}
	before, err := s.bestAdminAccess(tx, tx.Directory)
	if err != nil {
		return err
	}
	if err := change(); err != nil {
		return err
	}
	changed, err := auth.Load(tx.DB)
	if err != nil {
		return err
	}
	after, err := s.bestAdminAccess(tx, changed)
	if err != nil {
		return err
	}
	switch {
	case after >= before, before < guarded:
		return nil
	case before >= linkedAdmin:
		return models.Refuse(models.Conflicting,
			"%s is the last admin who can sign in; give another admin a password first", name)
	}
	return models.Refuse(models.Conflicting, "%s is the last admin; make someone else an admin first", name)
}

func (s *Service) bestAdminAccess(tx *state.Tx, directory *auth.Directory) (adminAccess, error) {
	best := noAdmin
	for _, admin := range directory.Admins() {
		access, err := s.accessOf(tx, admin)
		if err != nil {
			return noAdmin, err
		}
		best = max(best, access)
	}
	return best, nil
}

func (s *Service) accessOf(tx *state.Tx, admin models.User) (adminAccess, error) {
	if admin.Service {
		return serviceAdmin, nil
	}
	hash, err := auth.FindPasswordHash(tx.DB, admin.Name)
	if err != nil {
		return noAdmin, err
	}
	if hash.Usable() {
		return signInAdmin, nil
	}
	identities, err := auth.Identities(tx.DB, auth.Identity{UserName: admin.Name})
	if err != nil {
		return noAdmin, err
	}
	access := personAdmin
	for _, identity := range identities {
		if identity.ConfirmedAt != 0 && s.providerIsOn(tx, identity.Account.Provider()) {
			return signInAdmin, nil
		}
		access = linkedAdmin
	}
	return access, nil
}

// providerIsOn is always true for the operator, whose commands are not told which providers the server has.
func (s *Service) providerIsOn(tx *state.Tx, provider auth.Provider) bool {
	return tx.Actor.IsOperator() || s.config.Providers.isOn(provider)
}
