package cli

import (
	"context"
	"fmt"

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
		return verify(ctx, con, all.Browse, c.Anchor...)
	})
}

// verify prints the faults in the audit log and the history. If there are none, it prints the next anchor.
func verify(ctx context.Context, con *console, history *browse.Service, anchors ...browse.Anchor) error {
	result, err := history.Verify(ctx, state.Operator(), anchors...)
	// What was found before a failure is still worth reading.
	for _, finding := range result.Findings {
		fmt.Fprintln(con.out, finding)
	}
	if err != nil {
		return err
	}
	if unlisted := result.Faults - len(result.Findings); unlisted > 0 {
		fmt.Fprintf(con.out, "and %d more\n", unlisted)
	}
	fmt.Fprintf(con.out, "Audit entries: %d. Releases: %d. Items: %d. Faults: %d.\n",
		result.Entries, result.Releases, result.Items, result.Faults)
	if result.Faults > 0 {
		return errFound
	}
	if result.Entries > 0 {
		fmt.Fprintln(con.out, "Anchor:", result.End)
	}
	return nil
}
