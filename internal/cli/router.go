package cli

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/budget"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/redis"
	"github.com/featreg/featreg/router/service"
)

type routerCommand struct {
	Listen  string `default:"127.0.0.1:8081" help:"The address to listen on. Any but loopback needs --require-token."`
	Clients string `required:"" type:"existingdir" placeholder:"DIR" help:"The folder of client files. They are read again when they change."`

	RequireToken  string `placeholder:"SECRET" help:"What calling apps must send as a bearer token."`
	LiveReadToken string `placeholder:"SECRET" help:"Lets featreg make live reads. Give serve the same as --router-token."`

	Name        string        `help:"The router's name in the fleet. The default is the host's."`
	Label       []string      `placeholder:"KEY=VALUE" help:"A label, by which canaries choose routers. Repeat it for several."`
	CatalogFile string        `placeholder:"FILE" help:"Keep the catalog here, to start while the registry is down."`
	CacheTTL    time.Duration `name:"cache-ttl" default:"1s" help:"How long Redis values are cached; 0 is not at all. The default is ${default}."`
	CacheMB     uint32        `name:"cache-mb" default:"64" help:"The size of that cache. The default is ${default}."`
	serverFlags
	trainingLogFlags
	serviceFlags
	assumptionFlags
}

func (c *routerCommand) Run(ctx context.Context, source *remote, con *console) error {
	budget.LimitRuntime()
	release := padHeap()
	defer release()
	assumptions, err := c.assumptions()
	if err != nil {
		return err
	}
	labels, err := models.ParseLabels(c.Label)
	if err != nil {
		return err
	}
	if c.LiveReadToken != "" && c.LiveReadToken == c.RequireToken {
		return errors.New("--live-read-token can read any field of any store, " +
			"so it must differ from the apps' --require-token")
	}
	listener, err := c.listen(con, c.Listen, "")
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := requireTokenOffLoopback(listener, c.RequireToken); err != nil {
		return err
	}
	options := service.Options{Token: c.RequireToken, LiveReadToken: c.LiveReadToken}
	if c.LogDir != "" {
		training, err := c.openTrainingLog(listener.Metrics, con.log)
		if err != nil {
			return err
		}
		defer training.Close()
		options.Caller.Served = training.Record
	}
	reader := router.New(router.Options{
		Clients:     os.DirFS(c.Clients),
		Assumptions: assumptions,
		Logger:      con.log,
		Stores:      router.Stores(redis.Cache{TTL: c.CacheTTL, Bytes: uint64(c.CacheMB) << 20}),
	})
	defer reader.Close()
	listener.Metrics.MustRegister(routerMetrics{router: reader})
	follower, err := reader.Follow(source.Client, client.FollowOptions{
		Name:      c.Name,
		Labels:    labels,
		Version:   server.Version(),
		CacheFile: c.CatalogFile,
		Logger:    con.log,
	})
	if err != nil {
		return err
	}
	// The follower outlasts the requests, so that its last report counts them.
	stopFollowing := startWorkers(ctx, follower.Run)
	defer stopFollowing()
	return listener.Serve(ctx, routerRoutes(reader, options), con.log)
}

func routerRoutes(reader *router.Router, options service.Options) *echo.Echo {
	e := server.NewEcho(func(context.Context) error {
		if !reader.Ready() {
			return errors.New("no catalog yet")
		}
		return nil
	})
	calls := echo.WrapHandler(service.New(reader, options))
	paths := []string{
		service.FeaturesPath, service.GroupsPath, service.RegistrationsPath, service.FeatureSetsPath + ":name",
		service.GraphQLPath, service.TrialPath,
	}
	for _, path := range paths {
		e.POST(path, calls) // one by one, so that logs and metrics tell them apart
	}
	e.GET(service.OpenAPIPath, calls)
	return e
}
