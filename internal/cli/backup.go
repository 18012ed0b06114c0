package cli

import (
	"context"
	"fmt"

	"github.com/featreg/featreg/internal/backup"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
)

type verifyCommand struct {
	Anchor []browse.Anchor `placeholder:"ANCHOR" help:"One that an earlier run printed. The audit log must still hold it."`
	tableFlags
}

func (c *verifyCommand) Run(ctx context.Context, con *console) error {
	return c.withServices(ctx, services.Config{RegisterSchema: c.RegisterSchema}, func(all *services.Set) error {
		result, err := all.Browse.Verify(ctx, state.Operator(), c.Anchor...)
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
	err = c.withServices(ctx, services.Config{}, func(all *services.Set) error { return printHold(ctx, con, all) })
	if err != nil {
		return err
	}
	fmt.Fprintln(con.out, "Verifying the result.")
	return (&verifyCommand{tableFlags: c.tableFlags}).Run(ctx, con)
}
