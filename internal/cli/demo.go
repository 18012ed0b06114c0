package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/featreg/featreg/internal/demo"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/services"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:8080" help:"The loopback address to listen on."`
}

func (c *demoCommand) Run(ctx context.Context, con *console) error {
	listener, err := server.Listen(server.Config{Address: c.Listen, RequestLog: server.LogNone})
	if err != nil {
		return err
	}
	defer listener.Close()
	if !listener.IsLoopback() {
		return errors.New("the demo lets anyone in as an admin, so it listens only on loopback; " +
			"use serve for anything else")
	}
	dir, err := os.MkdirTemp("", "featreg-demo-")
	if err != nil {
		return fmt.Errorf("make the demo's folder: %w", err)
	}
	defer os.RemoveAll(dir)

	router, err := demo.NewRouter(filepath.Join(dir, "clients"))
	if err != nil {
		return err
	}
	defer router.Close()

	clock := demo.NewClock()
	database := databaseFlags{DB: "sqlite:" + filepath.Join(dir, "featreg.db")}
	config := services.Config{Logger: con.log, Now: clock.Now, Trier: router.Try}
	return database.withServices(ctx, config, func(all *services.Set) error {
		if err := all.Load(ctx); err != nil {
			return err
		}
		story := demo.Story{
			Clock: clock, Accounts: all.Accounts, Registry: all.Registry, Browse: all.Browse, Replay: all.Replay,
		}
		if err := story.Play(ctx); err != nil {
			return fmt.Errorf("fill the demo: %w", err)
		}
		if err := demo.KeepHealthReal(ctx, clock, all.Health); err != nil {
			return err
		}
		fleet, err := demo.NewFleet(ctx, all.Accounts, listener.URL, router)
		if err != nil {
			return fmt.Errorf("ready the demo's fleet: %w", err)
		}
		fmt.Fprintln(con.out, "The featreg demo is at", listener.URL)
		fmt.Fprintln(con.out, "See a replay stop an approved change:", listener.URL+paths.Change(story.HastyMove))
		fmt.Fprintln(con.out, "Nothing is kept: Ctrl-C ends it and deletes its data.")
		site := registryServer{
			services: all,
			listener: listener,
			log:      con.log,
			personas: []string{demo.Owner, demo.Reviewer, demo.Admin},
			workers:  []worker{fleet.Run, func(ctx context.Context) { story.ReplayHastyMove(ctx, router) }},
		}
		return site.run(ctx)
	})
}
