package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

type tokenCommands struct {
	Add tokenAddCommand `cmd:"" help:"Make an API token, and print it."`
}

// newTokenFlags describe a token to make.
type newTokenFlags struct {
	Name      string        `arg:"" help:"The person or service account that it acts as."`
	Label     string        `help:"What it is for."`
	ExpiresIn time.Duration `placeholder:"720h" help:"How long it works. By default it works until it is revoked."`
}

func (f *newTokenFlags) request() models.NewToken {
	request := models.NewToken{User: f.Name, Label: f.Label}
	if f.ExpiresIn != 0 {
		request.ExpiresAt = time.Now().Add(f.ExpiresIn)
	}
	return request
}

type tokenAddCommand struct {
	newTokenFlags
	databaseFlags
}

func (c *tokenAddCommand) Run(ctx context.Context, con *console) error {
	return c.withAccounts(ctx, func(users *accounts.Service) error {
		token, err := users.AddToken(ctx, state.Operator(), c.request())
		if err != nil {
			return err
		}
		fmt.Fprintln(con.out, token.Secret)
		return nil
	})
}
