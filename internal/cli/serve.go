package cli

import (
	"context"
	"time"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/server"
)

type serveCommand struct {
	Listen string `default:"127.0.0.1:8080" help:"The address to listen on."`
	tableFlags
	DriftInterval time.Duration `default:"1m" help:"How often the tables are compared with the catalog."`
	assumptionFlags
}

func (c *serveCommand) Run(ctx context.Context, con *console) error {
	assumptions, err := c.assumptions()
	if err != nil {
		return err
	}
	listener, err := server.Listen(c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	config := registry.Config{RegisterSchema: c.RegisterSchema, Assumptions: assumptions, DriftInterval: c.DriftInterval, Logger: con.log}
	return c.withRegistry(ctx, config, func(reg *registry.Registry) error {
		if err := reg.Load(ctx); err != nil {
			return err
		}
		secret, err := reg.SetupSecret(ctx)
		if err != nil {
			return err
		}
		if secret != "" {
			con.log.WarnContext(ctx, "there is no admin yet; this link creates one, once", "link", listener.URL+"/setup?token="+secret)
		}
		return (&app{reg: reg, listener: listener, log: con.log}).run(ctx)
	})
}
