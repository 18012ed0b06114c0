package accounts

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Accounts lists the providers' accounts, each with the user that it signs in as.
func (s *Service) Accounts(ctx context.Context, actor state.Actor) ([]auth.Identity, error) {
	c, err := s.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return nil, err
	}
	return auth.Identities(c.DB, auth.Identity{})
}

// LinkAccount lets a provider's account sign in as an existing person.
func (s *Service) LinkAccount(ctx context.Context, actor state.Actor, name string, account auth.Account) error {
	if err := mayLink(actor, account); err != nil {
		return err
	}
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		user, err := findUser(tx.Call, name)
		if err != nil {
			return err
		}
		if user.Service {
			return models.Refuse(models.Conflicting, "%s is a service account, which nobody signs in as", user.Name)
		}
		known, err := auth.FindIdentity(tx.DB, account)
		if err != nil {
			return err
		}
		if known != nil {
			return models.Refuse(models.Conflicting,
				"%s is linked to %s already; unlink it first", account, known.UserName)
		}
		link := auth.Identity{Account: account, UserName: user.Name}
		if err := link.Save(tx.DB); err != nil {
			return err
		}
		tx.AccessChanged()
		return tx.Audit("user.linked", userSubject(user.Name), string(account))
	})
}

// UnlinkAccount takes an account, and the roles that it gave, from a person, and ends their sessions.
func (s *Service) UnlinkAccount(ctx context.Context, actor state.Actor, name string, account auth.Account) error {
	if err := mayLink(actor, account); err != nil {
		return err
	}
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		user, err := findUser(tx.Call, name)
		if err != nil {
			return err
		}
		link, err := auth.FindIdentity(tx.DB, account)
		if err != nil {
			return err
		}
		if link == nil || link.UserName != user.Name {
			return models.Refuse(models.NotFound, "%s is not linked to %s", account, user.Name)
		}
		// A link that nobody has used may be a mistake, so it can always be undone.
		err = s.keepingAnAdmin(tx, user.Name, signInAdmin, func() error { return link.Delete(tx.DB) })
		if err != nil {
			return err
		}
		if err := endSessions(tx, user.Name); err != nil {
			return err
		}
		tx.AccessChanged()
		return tx.Audit("user.unlinked", userSubject(user.Name), string(account))
	})
}

// mayLink admits only the operator. An admin could link their own account to a reviewer, and approve their own change.
func mayLink(actor state.Actor, account auth.Account) error {
	if !actor.IsOperator() {
		return models.Refuse(models.Forbidden, "only the operator links accounts, with `featreg user link`")
	}
	if account.Provider() == "" {
		return errBadAccount(account)
	}
	return nil
}

func errBadAccount(account auth.Account) error {
	return models.RefuseField("account",
		"%q is not an account; copy it from the refusal on the sign-in page or in the audit log", account)
}
