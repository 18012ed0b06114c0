package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
)

type nodeCommand struct {
	Listen       string        `default:"127.0.0.1:8888" help:"The address to listen on. Any but loopback needs --require-token."`
	Data         string        `default:"featreg-node" placeholder:"DIR" help:"The folder of the store. The default is ${default}."`
	RequireToken string        `placeholder:"SECRET" help:"What callers must send as a bearer token."`
	Name         string        `help:"The node's name in logs and in the registry. The default is the host's."`
	TTL          time.Duration `name:"ttl" help:"Delete a value this long after its last update, as in 168h. The default is never."`
	CacheMB      uint32        `name:"cache-mb" default:"256" help:"The memory for the store's cache. The default is ${default}."`

	kafkaFlags
	ServeStale  bool             `group:"Kafka:" help:"Answer reads while still catching up, rather than with 503."`
	Unconfirmed node.Unconfirmed `group:"Kafka:" enum:"hide,serve,delete" default:"hide" help:"What to do with values that Kafka may have deleted unseen: one of ${enum}. The default is the first."`

	WarmFrom  []string `group:"Warm start:" sep:"none" placeholder:"URL|FILE,..." help:"Nodes and saved snapshots to try in turn, if there is no store yet."`
	WarmToken string   `group:"Warm start:" placeholder:"SECRET" help:"The token of those nodes. The default is --require-token."`

	RegistryURL   string `name:"registry-url" group:"Reporting:" placeholder:"URL" help:"The registry to which to report the lag."`
	RegistryToken string `group:"Reporting:" placeholder:"TOKEN" help:"An API token with the router role."`
	LokiURL       string `name:"loki-url" group:"Reporting:" placeholder:"URL" help:"Push a line for each operation to this Loki."`
	LokiTenant    string `group:"Reporting:" placeholder:"ID" help:"Its X-Scope-OrgID, if it has several tenants."`
	LogApp        string `group:"Reporting:" default:"featreg-node" help:"The app label of those lines. The default is ${default}."`
	serviceFlags
}

func (c *nodeCommand) Run(ctx context.Context, con *console) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	service := c.serviceFlags
	service.LogRequests = server.LogNone // the node logs them itself, with the labels that its users query
	listener, err := service.listen(con, c.Listen, "")
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := requireTokenOffLoopback(listener, c.RequireToken); err != nil {
		return err
	}
	config.Log = con.log
	n, err := node.Open(config)
	if err != nil {
		return err
	}
	n.Register(listener.Metrics)
	err = serveNode(ctx, n, listener, con.log)
	return errors.Join(err, n.Close())
}

// serveNode serves until ctx ends or the node fails. The node outlasts the requests, so that Loki gets their lines.
func serveNode(ctx context.Context, n *node.Node, listener *server.Listener, log *slog.Logger) error {
	serving, stopServing := context.WithCancel(ctx)
	defer stopServing()
	var nodeErr error
	stopNode := startWorkers(ctx, func(ctx context.Context) {
		nodeErr = n.Run(ctx)
		stopServing()
	})
	serveErr := listener.Serve(serving, n.Routes(), log)
	stopNode()
	return errors.Join(serveErr, nodeErr)
}

func (c *nodeCommand) config() (node.Config, error) {
	if c.TTL != 0 && c.TTL < time.Second {
		return node.Config{}, errors.New("--ttl must be at least 1s")
	}
	var warmFrom []node.WarmSource
	for _, list := range c.WarmFrom {
		sources, err := node.ParseWarmSources(list)
		if err != nil {
			return node.Config{}, err
		}
		warmFrom = append(warmFrom, sources...)
	}
	name, err := c.name()
	if err != nil {
		return node.Config{}, err
	}
	kafka, err := c.kafka()
	if err != nil {
		return node.Config{}, err
	}
	registry, err := c.registryClient(name)
	if err != nil {
		return node.Config{}, err
	}
	return node.Config{
		Dir:         c.Data,
		Name:        name,
		Token:       c.RequireToken,
		TTL:         c.TTL,
		CacheBytes:  int64(c.CacheMB) << 20,
		Kafka:       kafka,
		ServeStale:  c.ServeStale,
		WarmFrom:    warmFrom,
		Unconfirmed: c.Unconfirmed,
		WarmToken:   cmp.Or(c.WarmToken, c.RequireToken),
		Registry:    registry,
		RequestLog:  c.LogRequests,
		App:         c.LogApp,
		LokiURL:     c.LokiURL,
		LokiTenant:  c.LokiTenant,
	}, nil
}

func (c *nodeCommand) name() (string, error) {
	if c.Name != "" {
		return c.Name, nil
	}
	host, err := os.Hostname()
	if err != nil {
		return "", fmt.Errorf("%w; give --name", err)
	}
	return host, nil
}

// registryClient returns the client through which the node reports under a name, or nil if it reports to no registry.
func (c *nodeCommand) registryClient(name string) (*client.Client, error) {
	if c.RegistryURL == "" && c.RegistryToken == "" {
		return nil, nil
	}
	if c.RegistryURL == "" || c.RegistryToken == "" {
		return nil, errors.New("reporting needs both --registry-url and --registry-token")
	}
	identity := models.RouterIdentity{Name: name}
	if err := identity.Check(); err != nil {
		return nil, err
	}
	return client.New(c.RegistryURL, c.RegistryToken)
}
