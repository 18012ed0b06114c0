package cli

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/registry"
)

type migrateCommand struct {
	tableFlags
	CreateMissing bool `help:"Create whichever of the three tables is missing, although others exist."`
}

func (c *migrateCommand) Run(ctx context.Context, con *console) error {
	return c.withRegistry(ctx, registry.Config{RegisterSchema: c.RegisterSchema}, func(reg *registry.Registry) error {
		if err := reg.CreateTables(ctx, c.CreateMissing); err != nil {
			return err
		}
		fmt.Fprintln(con.out, "The tables are up to date.")
		return nil
	})
}
