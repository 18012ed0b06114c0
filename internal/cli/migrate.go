package cli

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/services"
)

type migrateCommand struct {
	tableFlags
	CreateMissing bool `help:"Create whichever of the three tables is missing, although others exist."`
}

func (c *migrateCommand) Run(ctx context.Context, con *console) error {
	return c.withServices(ctx, services.Config{RegisterSchema: c.RegisterSchema}, func(all *services.Set) error {
		if err := all.Replica.CreateTables(ctx, c.CreateMissing); err != nil {
			return err
		}
		fmt.Fprintln(con.out, "The tables are up to date.")
		return nil
	})
}
