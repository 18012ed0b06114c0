package cli

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/services"
)

type backupCommand struct {
	File string `arg:"" help:"The file to create. It holds secrets."`
	databaseFlags
}

func (c *backupCommand) Run(ctx context.Context, con *console) error {
	databaseURL, err := c.databaseURL()
	if err != nil {
		return err
	}
	if err := backup.Write(ctx, databaseURL, c.File); err != nil {
		return err
	}
	fmt.Fprintf(con.out, "Backed up to %s.\n", c.File)
	return nil
}

type restoreCommand struct {
	File string `arg:"" help:"A backup, or a SQLite database to move to MySQL."`
	tableFlags
	KeepTables bool `help:"Leave the three tables as they are, and restore only featreg's own."`
}

func (c *restoreCommand) Run(ctx context.Context, con *console) error {
	databaseURL, err := c.databaseURL()
	if err != nil {
		return err
	}
	target := backup.Target{DatabaseURL: databaseURL, RegisterSchema: c.RegisterSchema, KeepTables: c.KeepTables}
	if err := backup.Restore(ctx, c.File, target); err != nil {
		return err
	}
	fmt.Fprintf(con.out, "Restored %s.\n", c.File)
	return c.withServices(ctx, services.Config{RegisterSchema: c.RegisterSchema}, func(all *services.Set) error {
		if err := printHold(ctx, con, all.Registry); err != nil {
			return err
		}
		fmt.Fprintln(con.out, "Verifying the result.")
		return verify(ctx, con, all.Browse)
	})
}
