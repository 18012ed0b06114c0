package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/models"
)

// peopleCommands go through REST, as an admin. [userCommands] are for whoever has the database's own password.
type peopleCommands struct {
	List   peopleListCommand   `cmd:"" default:"withargs" help:"List people and service accounts. Plain \"people\" does the same."`
	Add    peopleAddCommand    `cmd:"" help:"Add a person or a service account."`
	Set    peopleSetCommand    `cmd:"" help:"Change one's details, roles or password, or disable them."`
	Tokens peopleTokensCommand `cmd:"" help:"List API tokens."`
	Issue  peopleIssueCommand  `cmd:"" help:"Make an API token for yourself or a service account, and print it."`
	Revoke peopleRevokeCommand `cmd:"" help:"End an API token."`
}

type peopleListCommand struct{ remoteFlags }

func (c *peopleListCommand) Run(ctx context.Context, r *remote) error {
	users, err := r.Users(ctx)
	if err != nil {
		return err
	}
	return showAll(r, "people", users, userRows)
}

func userRows(users []models.User) [][]string {
	rows := [][]string{{"NAME", "SERVICE", "DISABLED", "ROLES", "EMAIL"}}
	for _, user := range users {
		rows = append(rows, []string{
			user.Name, yesOrNo(user.Service), yesOrNo(user.Disabled), fmt.Sprint(user.AllRoles()), user.Email,
		})
	}
	return rows
}

func (r *remote) showUser(user models.User, err error) error {
	if err != nil {
		return err
	}
	return r.show(user, func(p *printer) { p.table(userRows([]models.User{user})) })
}

type peopleAddCommand struct {
	newUserFlags
	remoteFlags
}

func (c *peopleAddCommand) Run(ctx context.Context, r *remote) error {
	request, err := c.request(r.con)
	if err != nil {
		return err
	}
	return r.showUser(r.AddUser(ctx, request))
}

type peopleSetCommand struct {
	Name          string         `arg:"" help:"The name that they sign in with."`
	Grant         []models.Grant `placeholder:"ROLE[@TEAM]" help:"Give them a role. Repeat it for several."`
	Take          []models.Grant `placeholder:"ROLE[@TEAM]" help:"Take a role from them. Repeat it for several."`
	DisplayName   *string        `help:"What pages call them."`
	Email         *string        `help:"Their e-mail address."`
	Disabled      *bool          `negatable:"" help:"End their sessions and tokens, and keep them out."`
	PasswordStdin bool           `help:"Read a new password from the first line of standard input."`
	remoteFlags
}

func (c *peopleSetCommand) Run(ctx context.Context, r *remote) error {
	user, err := r.User(ctx, c.Name)
	if err != nil {
		return err
	}
	update := models.UserUpdate{DisplayName: c.DisplayName, Email: c.Email, Disabled: c.Disabled}
	update.Roles = append(append([]models.Grant{}, user.Roles...), c.Grant...)
	for _, typed := range c.Take {
		grant, err := models.ParseGrant(string(typed))
		if err != nil {
			return err
		}
		at := slices.Index(update.Roles, grant)
		if at < 0 {
			return fmt.Errorf("%s was not given the role %s", user.Name, grant)
		}
		update.Roles = slices.Delete(update.Roles, at, at+1)
	}
	if c.PasswordStdin {
		password, err := r.con.readPassword()
		if err != nil {
			return err
		}
		update.Password = &password
	}
	return r.showUser(r.UpdateUser(client.WithSeen(ctx, user.Seen), c.Name, update))
}

type peopleTokensCommand struct {
	Name string `arg:"" optional:"" help:"Whose. The default is your own."`
	All  bool   `help:"Everyone's."`
	remoteFlags
}

func (c *peopleTokensCommand) Run(ctx context.Context, r *remote) error {
	var tokens []models.Token
	var err error
	if c.All {
		tokens, err = r.AllTokens(ctx)
	} else {
		tokens, err = r.Tokens(ctx, c.Name)
	}
	if err != nil {
		return err
	}
	return showAll(r, "tokens", tokens, tokenRows)
}

func tokenRows(tokens []models.Token) [][]string {
	rows := [][]string{{"TOKEN", "USER", "MADE", "EXPIRES", "LABEL"}}
	for _, token := range tokens {
		expires := "never"
		if !token.ExpiresAt.IsZero() {
			expires = localTime(token.ExpiresAt)
		}
		rows = append(rows, []string{number(token.ID), token.User, localTime(token.CreatedAt), expires, token.Label})
	}
	return rows
}

type peopleIssueCommand struct {
	newTokenFlags
	remoteFlags
}

func (c *peopleIssueCommand) Run(ctx context.Context, r *remote) error {
	token, err := r.AddToken(ctx, c.request())
	if err != nil {
		return err
	}
	return r.show(token, func(p *printer) { p.line("%s", token.Secret) })
}

type peopleRevokeCommand struct {
	Number int64 `arg:"" help:"The token's number, as \"people tokens\" lists it."`
	remoteFlags
}

func (c *peopleRevokeCommand) Run(ctx context.Context, r *remote) error {
	if err := r.RevokeToken(ctx, c.Number); err != nil {
		return err
	}
	return r.showDone("Revoked token %d.", c.Number)
}
