// Package services puts the packages of use cases together on one replica, for the commands and for tests.
package services

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/replay"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// Config is what an operator chooses. The packages' own Config types describe the fields.
type Config struct {
	DatabaseURL    string
	RegisterSchema string
	Assumptions    models.Assumptions
	Logger         *slog.Logger
	Now            func() time.Time

	DriftInterval time.Duration

	Providers  accounts.Providers
	TokenRates accounts.TokenRates

	ReloadInterval time.Duration
	NoSQLRouters   bool
	Trier          fleet.Trier

	Monitor health.MonitorConfig
}

// Set is all the services of one replica.
type Set struct {
	Replica  *state.Replica
	Registry *registry.Registry
	Browse   *browse.Service
	Accounts *accounts.Service
	Fleet    *fleet.Service
	Health   *health.Service
	Notify   *notify.Service
	Replay   *replay.Service
}

// Open connects to the database and brings featreg's own tables up to date. That is
// enough for managing users; everything else needs [Set.Load].
func Open(ctx context.Context, config Config) (*Set, error) {
	replica, err := state.Open(ctx, state.Config{
		DatabaseURL:    config.DatabaseURL,
		RegisterSchema: config.RegisterSchema,
		Assumptions:    config.Assumptions,
		Logger:         config.Logger,
		Now:            config.Now,
	})
	if err != nil {
		return nil, err
	}
	s := &Set{Replica: replica, Notify: notify.NewService(replica), Replay: replay.New(replica)}
	s.Fleet = fleet.New(replica, fleet.Config{
		ReloadInterval: config.ReloadInterval,
		NoSQLRouters:   config.NoSQLRouters,
		Trier:          config.Trier,
	})
	s.Accounts = accounts.New(replica, s.Fleet, accounts.Config{
		Providers:  config.Providers,
		TokenRates: config.TokenRates,
	})
	s.Health = health.New(replica, s.Fleet, config.Monitor)
	s.Browse = browse.New(replica, s.Health)
	s.Registry = registry.New(replica, registry.Config{
		DriftInterval: config.DriftInterval,
		Browse:        s.Browse,
		Fleet:         s.Fleet,
		Health:        s.Health,
		Replay:        s.Replay,
	})
	return s, nil
}

// Load readies the services to serve: it creates the three tables or adopts their rows, and loads the catalog.
func (s *Set) Load(ctx context.Context) error {
	if err := s.Replica.Load(ctx); err != nil {
		return err
	}
	return s.Registry.Adopt(ctx)
}

// Run does each service's timed work until ctx ends.
func (s *Set) Run(ctx context.Context) {
	runs := []func(context.Context){
		s.Replica.Run,
		s.Registry.Run,
		s.Browse.Run,
		s.Accounts.Run,
		s.Fleet.Run,
		s.Health.Run,
		s.Notify.Run,
		s.Replay.Run,
	}
	var group sync.WaitGroup
	for _, run := range runs {
		group.Go(func() { run(ctx) })
	}
	group.Wait()
}

// Close disconnects from the database. [Set.Run] must have returned.
func (s *Set) Close() error { return s.Replica.Close() }
