package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/service"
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
	config, err := c.config()
	if err != nil {
		return err
	}
	oidc, err := c.OIDC.provider(c.PublicURL)
	if err != nil {
		return err
	}
	listener, err := c.listen(con, c.Listen, c.PublicURL)
	if err != nil {
		return err
	}
	defer listener.Close()
	config.Logger = con.log
	return c.withServices(ctx, config, func(all *services.Set) error {
		if err := all.Load(ctx); err != nil {
			return err
		}
		if err := printSetupLink(ctx, con, all.Accounts, listener.PublicURL()); err != nil {
			return err
		}
		site := registryServer{
			services: all,
			listener: listener,
			log:      con.log,
			oidc:     oidc,
			workers:  c.consumers(all.Health),
		}
		return site.run(ctx)
	})
}

func (c *serveCommand) config() (services.Config, error) {
	assumptions, err := c.assumptions()
	if err != nil {
		return services.Config{}, err
	}
	rates, err := c.rates()
	if err != nil {
		return services.Config{}, err
	}
	providers, err := c.providers()
	if err != nil {
		return services.Config{}, err
	}
	monitor, err := c.monitor()
	if err != nil {
		return services.Config{}, err
	}
	trier, err := c.trier()
	if err != nil {
		return services.Config{}, err
	}
	return services.Config{
		RegisterSchema: c.RegisterSchema,
		Assumptions:    assumptions,
		DriftInterval:  c.DriftInterval,
		Providers:      providers,
		TokenRates:     rates,
		ReloadInterval: c.ReloadInterval,
		NoSQLRouters:   c.NoSQLRouters,
		Trier:          trier,
		Monitor:        monitor,
	}, nil
}

// printSetupLink prints the link that creates the first admin, if there is none.
// The link stays out of the log, which more people read.
func printSetupLink(ctx context.Context, con *console, users *accounts.Service, public server.PublicURL) error {
	secret, err := users.SetupSecret(ctx)
	if err != nil {
		return err
	}
	if secret != "" {
		fmt.Fprintf(con.out, "There is no admin yet. This link creates one, once:\n%s/setup?token=%s\n", public, secret)
	}
	return nil
}

// routerFlags tell serve about the site's routers.
type routerFlags struct {
	RouterURL    string `name:"router-url" group:"Routers:" placeholder:"URL" help:"The featreg router through which live reads are made."`
	RouterToken  string `group:"Routers:" placeholder:"SECRET" help:"That router's --live-read-token."`
	NoSQLRouters bool   `name:"no-sql-routers" group:"Routers:" help:"Nothing reads the tables with SQL any more, so key templates and operators need no warning."`
}

// trier returns what makes live reads, or nil if no router is named for them.
func (f routerFlags) trier() (fleet.Trier, error) {
	if f.RouterURL == "" && f.RouterToken == "" {
		return nil, nil
	}
	if f.RouterURL == "" || f.RouterToken == "" {
		return nil, errors.New("live reads need both --router-url and --router-token")
	}
	router, err := service.NewRemote(f.RouterURL, f.RouterToken)
	if err != nil {
		return nil, fmt.Errorf("--router-url: %w", err)
	}
	return router.Try, nil
}

type rateFlags struct {
	TokenRate   int            `group:"Operation:" default:"${token_rate}" help:"The requests a second that each API token may make of each replica."`
	TokenRateOf map[string]int `group:"Operation:" placeholder:"USER=N" help:"Another rate for one user's tokens. Repeat it for several."`
}

func (f rateFlags) rates() (accounts.TokenRates, error) {
	lowest := f.TokenRate
	byUser := map[string]int{}
	for name, rate := range f.TokenRateOf {
		user, ok := models.Handle(name)
		if !ok {
			return accounts.TokenRates{}, fmt.Errorf("--token-rate-of: %s", models.NotAHandle(name))
		}
		byUser[user] = rate
		lowest = min(lowest, rate)
	}
	if lowest < 1 {
		return accounts.TokenRates{}, errors.New("a token's rate must be at least 1 request a second")
	}
	return accounts.TokenRates{Each: f.TokenRate, Of: byUser}, nil
}
