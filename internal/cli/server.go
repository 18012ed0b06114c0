package cli

import (
	"context"
	"log/slog"
	"sync"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/feed"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/signin"
	"github.com/featreg/featreg/web"
)

// worker runs beside a server until its context ends.
type worker func(context.Context)

// startWorkers returns a function that stops the workers and waits for them. The end of ctx does not stop them,
// because the requests that are still under way then may need them.
func startWorkers(ctx context.Context, workers ...worker) (stop func()) {
	untilStopped, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, work := range workers {
		running.Go(func() { work(untilStopped) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// registryServer serves the pages, REST and the feed, for both serve and demo.
type registryServer struct {
	services *services.Set
	listener *server.Listener
	log      *slog.Logger
	// oidc is nil without single sign-on.
	oidc *signin.OIDC
	// personas are the accounts that anyone may become. Only the demo has any.
	personas []string
	// workers are the command's own. Those of the services run in any case.
	workers []worker
}

// run serves until ctx ends.
func (s *registryServer) run(ctx context.Context) error {
	replica := s.services.Replica
	public := s.listener.PublicURL()
	routerFeed := feed.New(replica)
	sender := notify.New(replica, notify.Config{PublicURL: string(public), Logger: s.log})
	memory := budget.OfProcess()
	memory.DropCachesWith(replica.Caches().Clear)
	s.listener.Metrics.MustRegister(registryMetrics{registry: s.services.Registry, replica: replica, feed: routerFeed})

	e := server.NewEcho(replica.SyncPromptly)
	document := api.Mount(e, s.services.UseCases(), api.Options{
		Feed:     routerFeed,
		Budget:   memory,
		Logger:   s.log,
		Version:  server.Version(),
		BasePath: public.Prefix(),
	})
	web.Mount(e, s.services.UseCases(), web.Options{
		BasePath: public.Prefix(),
		HTTPS:    public.IsHTTPS(),
		OIDC:     s.oidc,
		Personas: s.personas,
		OpenAPI:  document,
		Budget:   memory,
		Logger:   s.log,
	})

	workers := append([]worker{s.services.Run, routerFeed.Run, sender.Run}, s.workers...)
	stopWorkers := startWorkers(ctx, workers...)
	defer stopWorkers()
	return s.listener.Serve(ctx, e, s.log)
}
