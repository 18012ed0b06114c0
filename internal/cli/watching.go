package cli

import (
	"context"

	"github.com/featreg/featreg/models"
)

type forgetRouterCommand struct {
	Name string `arg:"" help:"The router's name."`
	remoteFlags
}

func (c *forgetRouterCommand) Run(ctx context.Context, r *remote) error {
	if err := r.ForgetRouter(ctx, c.Name); err != nil {
		return err
	}
	return r.showDone("Forgot the router %s. It is listed again if it reports again.", c.Name)
}

type monitorCommands struct {
	Alerts   monitorAlertsCommand   `cmd:"" default:"withargs" help:"List the monitor's alerts (exit code 2); --json has all its figures. Plain \"monitor\" does the same."`
	Baseline monitorBaselineCommand `cmd:"" help:"Choose the load that a distribution's other loads are compared with."`
}

type monitorAlertsCommand struct{ remoteFlags }

func (c *monitorAlertsCommand) Run(ctx context.Context, r *remote) error {
	monitor, err := r.Monitor(ctx)
	if err != nil {
		return err
	}
	return r.showFound(len(monitor.Alerts) > 0, monitor, func(p *printer) {
		for _, alert := range monitor.Alerts {
			p.line("%s", alert.Message)
		}
		if len(monitor.Alerts) == 0 {
			p.line("No alerts.")
		}
	})
}

type monitorBaselineCommand struct {
	Distribution string `arg:"" help:"The distribution's name."`
	Load         string `arg:"" help:"The load's id."`
	remoteFlags
}

func (c *monitorBaselineCommand) Run(ctx context.Context, r *remote) error {
	if err := r.SetBaseline(ctx, models.BaselineChoice{Distribution: c.Distribution, Load: c.Load}); err != nil {
		return err
	}
	return r.showDone("The loads of %s are now compared with %s.", c.Distribution, c.Load)
}
