package cli

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/registry"
)

type verifyCommand struct {
	Anchor []registry.Anchor `placeholder:"ANCHOR" help:"One that an earlier run printed. The audit log must still hold it."`
	tableFlags
}

func (c *verifyCommand) Run(ctx context.Context, con *console) error {
	return c.withRegistry(ctx, registry.Config{RegisterSchema: c.RegisterSchema}, func(reg *registry.Registry) error {
		result, err := reg.Verify(ctx, registry.Operator(), c.Anchor...)
		for _, finding := range result.Findings {
			fmt.Fprintln(con.out, finding)
		}
		if err != nil {
			return err
		}
		if unlisted := result.Faults - len(result.Findings); unlisted > 0 {
			fmt.Fprintf(con.out, "and %d more\n", unlisted)
		}
		fmt.Fprintf(con.out, "Audit entries: %d. Releases: %d. Items: %d. Faults: %d.\n", result.Entries, result.Releases, result.Items, result.Faults)
		if result.Faults > 0 {
			return errFound
		}
		if result.Entries > 0 {
			fmt.Fprintln(con.out, "Anchor:", result.End)
		}
		return nil
	})
}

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
	err = c.withRegistry(ctx, registry.Config{}, func(reg *registry.Registry) error { return printHold(ctx, con, reg) })
	if err != nil {
		return err
	}
	fmt.Fprintln(con.out, "Verifying the result.")
	return (&verifyCommand{tableFlags: c.tableFlags}).Run(ctx, con)
}
