package cli

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type userCommands struct {
	Add      userAddCommand      `cmd:"" help:"Add a person or a service account."`
	Password userPasswordCommand `cmd:"" help:"Set a person's password, read from standard input."`
	Link     userLinkCommand     `cmd:"" help:"Let an OIDC or LDAP account sign in as an existing person."`
	Unlink   userUnlinkCommand   `cmd:"" help:"Take such an account from a person."`
	Links    userLinksCommand    `cmd:"" help:"List such accounts, with their people and roles."`
}

// newUserFlags describe a user to add.
type newUserFlags struct {
	Name          string         `arg:"" help:"The name to sign in with."`
	Role          []models.Grant `required:"" placeholder:"ROLE[@TEAM]" help:"viewer, owner, reviewer, admin or router. Repeat it for several."`
	Service       bool           `xor:"sign-in" help:"Make a service account, which has tokens and no password."`
	PasswordStdin bool           `xor:"sign-in" help:"Read the password from the first line of standard input."`
}

func (f *newUserFlags) request(con *console) (request models.NewUser, err error) {
	request = models.NewUser{Name: f.Name, Roles: f.Role, Service: f.Service}
	if f.PasswordStdin {
		request.Password, err = con.readPassword()
	}
	return request, err
}

type userAddCommand struct {
	newUserFlags
	databaseFlags
}

func (c *userAddCommand) Run(ctx context.Context, con *console) error {
	request, err := c.request(con)
	if err != nil {
		return err
	}
	return c.withAccounts(ctx, func(users *accounts.Service) error {
		user, err := users.AddUser(ctx, state.Operator(), request)
		if err != nil {
			return err
		}
		fmt.Fprintf(con.out, "Added %s with the roles %s.\n", user.Name, user.Roles)
		return nil
	})
}

// userPasswordCommand is the way back in for an admin who has lost their password.
type userPasswordCommand struct {
	Name string `arg:"" help:"The person's name."`
	databaseFlags
}

func (c *userPasswordCommand) Run(ctx context.Context, con *console) error {
	password, err := con.readPassword()
	if err != nil {
		return err
	}
	return c.withAccounts(ctx, func(users *accounts.Service) error {
		user, err := users.UpdateUser(ctx, state.Operator(), c.Name, models.UserUpdate{Password: &password})
		if err != nil {
			return err
		}
		fmt.Fprintf(con.out, "Set the password of %s, and ended their sessions.\n", user.Name)
		return nil
	})
}

type accountArgs struct {
	Name    string       `arg:"" help:"The person's name in featreg."`
	Account auth.Account `arg:"" help:"The provider's account, as a refused sign-in shows it."`
	databaseFlags
}

type userLinkCommand struct{ accountArgs }

func (c *userLinkCommand) Run(ctx context.Context, con *console) error {
	return c.withAccounts(ctx, func(users *accounts.Service) error {
		if err := users.LinkAccount(ctx, state.Operator(), c.Name, c.Account); err != nil {
			return err
		}
		fmt.Fprintf(con.out, "%s now signs in as %s.\n", c.Account, c.Name)
		return nil
	})
}

type userUnlinkCommand struct{ accountArgs }

func (c *userUnlinkCommand) Run(ctx context.Context, con *console) error {
	return c.withAccounts(ctx, func(users *accounts.Service) error {
		if err := users.UnlinkAccount(ctx, state.Operator(), c.Name, c.Account); err != nil {
			return err
		}
		fmt.Fprintf(con.out, "Unlinked it, and ended the sessions of %s.\n", c.Name)
		return nil
	})
}

type userLinksCommand struct{ databaseFlags }

func (c *userLinksCommand) Run(ctx context.Context, con *console) error {
	return c.withAccounts(ctx, func(users *accounts.Service) error {
		links, err := users.Accounts(ctx, state.Operator())
		if err != nil {
			return err
		}
		for _, link := range links {
			fmt.Fprintf(con.out, "%s\t%s\t%s\n", link.UserName, link.Account, link.Roles)
		}
		return nil
	})
}
