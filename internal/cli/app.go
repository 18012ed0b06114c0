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

// app is the registry's service, as serve and demo both run it.
type app struct {
	all      *services.Set
	listener *server.Listener
	log      *slog.Logger
	// oidc is nil without single sign-on.
	oidc *signin.OIDC
	// personas are the accounts that anyone may become. Only the demo has any.
	personas []string
	// workers run beside the server until their context ends.
	workers []func(context.Context)
}

// run serves until ctx ends.
func (a *app) run(ctx context.Context) error {
	e := server.NewEcho(a.all.Replica.SyncPromptly)
	public := a.listener.PublicURL()
	routers := feed.New(a.all.Replica)
	a.listener.Metrics.MustRegister(registryMetrics{a.all, routers})
	a.workers = append(a.workers, routers.Run)
	memory := budget.OfProcess()
	memory.YieldWith(a.all.Replica.Caches().Clear)
	document := api.Mount(e, a.all, api.Options{
		Feed: routers, Budget: memory, Logger: a.log, Version: server.Version(), BasePath: public.Prefix(),
	})
	web.Mount(e, a.all, web.Options{
		BasePath: public.Prefix(), HTTPS: public.IsHTTPS(), OIDC: a.oidc,
		Personas: a.personas, OpenAPI: document, Budget: memory, Logger: a.log,
	})
	a.workers = append(a.workers, notify.New(a.all.Replica, notify.Config{PublicURL: string(public), Logger: a.log}).Run)

	var working sync.WaitGroup
	defer working.Wait()
	// Workers outlast the requests, which may need them to finish.
	untilServed, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	for _, work := range append(a.workers, a.all.Run) {
		working.Go(func() { work(untilServed) })
	}
	return a.listener.Serve(ctx, e, a.log)
}
