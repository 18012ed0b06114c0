package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/services"
)

type serveCommand struct {
	Listen    string           `default:"127.0.0.1:8080" help:"The address to listen on."`
	PublicURL server.PublicURL `name:"public-url" placeholder:"URL" help:"Where users find featreg, for links and OIDC. Its path is a reverse proxy's prefix."`
	tableFlags
	DriftInterval  time.Duration `default:"1m" help:"How often the tables are compared with the catalog."`
	ReloadInterval time.Duration `default:"5m" help:"How often your routers and calling apps read the tables. It dates releases and spaces stages."`
	routerFlags
	monitorFlags
	serviceFlags
	rateFlags
	signInFlags
	assumptionFlags
}

func (c *serveCommand) Run(ctx context.Context, con *console) error {
	budget.LimitRuntime()
	assumptions, err := c.assumptions()
	if err != nil {
		return err
	}
	rates, err := c.rates()
	if err != nil {
		return err
	}
	providers, oidc, err := c.providers(c.PublicURL)
	if err != nil {
		return err
	}
	monitor, err := c.monitor()
	if err != nil {
		return err
	}
	listener, err := c.listen(con, c.Listen, c.PublicURL)
	if err != nil {
		return err
	}
	defer listener.Close()
	config := services.Config{
		RegisterSchema: c.RegisterSchema, Assumptions: assumptions, DriftInterval: c.DriftInterval, ReloadInterval: c.ReloadInterval,
		TokenRates: rates, Providers: providers, Monitor: monitor, Logger: con.log,
	}
	if err := c.configure(&config); err != nil {
		return err
	}
	return c.withServices(ctx, config, func(all *services.Set) error {
		if err := all.Load(ctx); err != nil {
			return err
		}
		secret, err := all.Accounts.SetupSecret(ctx)
		if err != nil {
			return err
		}
		if secret != "" { // not in the log, which more people read
			fmt.Fprintf(con.out, "There is no admin yet. This link creates one, once:\n%s/setup?token=%s\n", listener.PublicURL(), secret)
		}
		return (&app{all: all, listener: listener, log: con.log, oidc: oidc, workers: c.consumers(all)}).run(ctx)
	})
}
