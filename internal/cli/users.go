package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/services"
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

type userAddCommand struct {
	Name          string         `arg:"" help:"The name to sign in with."`
	Role          []models.Grant `required:"" placeholder:"ROLE[@TEAM]" help:"viewer, owner, reviewer, admin or router. Repeat it for several."`
	Service       bool           `xor:"sign-in" help:"Make a service account, which has tokens and no password."`
	PasswordStdin bool           `xor:"sign-in" help:"Read the password from the first line of standard input."`
	databaseFlags
}

func (c *userAddCommand) Run(ctx context.Context, con *console) (err error) {
	request := models.NewUser{Name: c.Name, Roles: c.Role, Service: c.Service}
	if c.PasswordStdin {
		if request.Password, err = con.readPassword(); err != nil {
			return err
		}
	}
	return c.withServices(ctx, services.Config{}, func(all *services.Set) error {
		user, err := all.Accounts.AddUser(ctx, state.Operator(), request)
		if err == nil {
			fmt.Fprintf(con.out, "Added %s with the roles %s.\n", user.Name, user.Roles)
		}
		return err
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
	return c.withServices(ctx, services.Config{}, func(all *services.Set) error {
		user, err := all.Accounts.UpdateUser(ctx, state.Operator(), c.Name, models.UserUpdate{Password: &password})
		if err == nil {
			fmt.Fprintf(con.out, "Set the password of %s, and ended their sessions.\n", user.Name)
		}
		return err
	})
}

func (con *console) readPassword() (string, error) {
	lines := bufio.NewScanner(con.in)
	if !lines.Scan() || lines.Text() == "" {
		return "", errors.Join(errors.New("standard input holds no password"), lines.Err())
	}
	return lines.Text(), nil
}

type tokenCommands struct {
	Add tokenAddCommand `cmd:"" help:"Make an API token, and print it."`
}

type tokenAddCommand struct {
	Name      string        `arg:"" help:"The person or service account that it acts as."`
	Label     string        `help:"What it is for."`
	ExpiresIn time.Duration `placeholder:"720h" help:"How long it works. By default it works until it is revoked."`
	databaseFlags
}

func (c *tokenAddCommand) Run(ctx context.Context, con *console) error {
	return c.withServices(ctx, services.Config{}, func(all *services.Set) error {
		request := models.NewToken{User: c.Name, Label: c.Label}
		if c.ExpiresIn != 0 {
			request.ExpiresAt = all.Replica.Now().Add(c.ExpiresIn)
		}
		token, err := all.Accounts.AddToken(ctx, state.Operator(), request)
		if err == nil {
			fmt.Fprintln(con.out, token.Secret)
		}
		return err
	})
}
