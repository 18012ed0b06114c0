package cli

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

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
	ServeStale bool `group:"Kafka:" help:"Answer reads while still catching up, rather than with 503."`

	WarmFrom  []*url.URL `group:"Warm start:" placeholder:"URL" help:"Nodes to ask, in turn, for a snapshot if there is no store yet."`
	WarmToken string     `group:"Warm start:" placeholder:"SECRET" help:"Their token. The default is --require-token."`

	RegistryURL   string `name:"registry-url" group:"Reporting:" placeholder:"URL" help:"The registry to which to report the lag."`
	RegistryToken string `group:"Reporting:" placeholder:"TOKEN" help:"An API token with the router role."`
	LokiURL       string `name:"loki-url" group:"Reporting:" placeholder:"URL" help:"Push a line for each operation to this Loki."`
	LokiTenant    string `group:"Reporting:" placeholder:"ID" help:"Its X-Scope-OrgID, if it has several tenants."`
	LogApp        string `group:"Reporting:" default:"featreg-node" help:"The app label of those lines. The default is ${default}."`
	serviceFlags
}

func (c *nodeCommand) Run(ctx context.Context, con *console) (err error) {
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
	defer func() { err = errors.Join(err, n.Close()) }()
	n.Register(listener.Metrics)

	// The node outlasts the requests, so that Loki gets their lines.
	untilServed, stopNode := context.WithCancel(context.WithoutCancel(ctx))
	ctx, stopServing := context.WithCancel(ctx)
	ran := make(chan error)
	go func() {
		err := n.Run(untilServed)
		stopServing()
		ran <- err
	}()
	err = listener.Serve(ctx, n.Routes(), con.log)
	stopNode()
	return errors.Join(err, <-ran)
}

func (c *nodeCommand) config() (config node.Config, err error) {
	config = node.Config{
		Dir: c.Data, Name: c.Name, Token: c.RequireToken, TTL: c.TTL, CacheBytes: int64(c.CacheMB) << 20,
		ServeStale: c.ServeStale, WarmFrom: c.WarmFrom, WarmToken: cmp.Or(c.WarmToken, c.RequireToken),
		RequestLog: c.LogRequests, App: c.LogApp, LokiURL: c.LokiURL, LokiTenant: c.LokiTenant,
	}
	if c.TTL != 0 && c.TTL < time.Second {
		return config, errors.New("--ttl must be at least 1s")
	}
	for _, peer := range c.WarmFrom {
		if peer.Host == "" || peer.Scheme != "http" && peer.Scheme != "https" {
			return config, errors.New("--warm-from must look like http://node-1:8888")
		}
	}
	if config.Name == "" {
		if config.Name, err = os.Hostname(); err != nil {
			return config, fmt.Errorf("%w; give --name", err)
		}
	}
	if config.Kafka, err = c.kafka(); err != nil || c.RegistryURL == "" && c.RegistryToken == "" {
		return config, err
	}
	if c.RegistryURL == "" || c.RegistryToken == "" {
		return config, errors.New("reporting needs both --registry-url and --registry-token")
	}
	config.Registry, err = client.New(c.RegistryURL, c.RegistryToken)
	if err != nil {
		return config, err
	}
	return config, models.RouterIdentity{Name: config.Name}.Check()
}

type kafkaFlags struct {
	KafkaBrokers  []string `group:"Kafka:" placeholder:"HOST:PORT" help:"Consume updates from this cluster."`
	KafkaTopic    string   `group:"Kafka:" default:"user-feature-updates" help:"The default is ${default}."`
	KafkaTLS      bool     `name:"kafka-tls" group:"Kafka:" help:"Connect with TLS."`
	KafkaCA       string   `name:"kafka-ca" group:"Kafka:" placeholder:"FILE" help:"Connect with TLS, and trust only these certificates, in PEM."`
	KafkaUser     string   `group:"Kafka:" placeholder:"NAME" help:"Sign in with SASL."`
	KafkaPassword string   `group:"Kafka:" placeholder:"SECRET" help:"That user's password."`
	KafkaSASL     string   `name:"kafka-sasl" group:"Kafka:" enum:"scram-sha-512,scram-sha-256,plain" default:"scram-sha-512" help:"One of ${enum}. The default is the first."`
}

func (f kafkaFlags) kafka() (node.Kafka, error) {
	kafka := node.Kafka{Brokers: f.KafkaBrokers, Topic: f.KafkaTopic}
	if f.KafkaTopic == "" {
		return kafka, errors.New("--kafka-topic cannot be empty")
	}
	if (f.KafkaUser == "") != (f.KafkaPassword == "") {
		return kafka, errors.New("SASL needs both --kafka-user and --kafka-password")
	}
	if f.KafkaUser != "" {
		kafka.Options = append(kafka.Options, kgo.SASL(f.mechanism()))
	}
	if f.KafkaCA != "" {
		pem, err := os.ReadFile(f.KafkaCA)
		if err != nil {
			return kafka, fmt.Errorf("--kafka-ca: %w", err)
		}
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(pem) {
			return kafka, errors.New("--kafka-ca holds no certificate in PEM")
		}
		kafka.Options = append(kafka.Options, kgo.DialTLSConfig(&tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}))
	} else if f.KafkaTLS {
		kafka.Options = append(kafka.Options, kgo.DialTLS())
	}
	return kafka, nil
}

func (f kafkaFlags) mechanism() sasl.Mechanism {
	user := scram.Auth{User: f.KafkaUser, Pass: f.KafkaPassword}
	switch f.KafkaSASL {
	case "plain":
		return plain.Auth{User: f.KafkaUser, Pass: f.KafkaPassword}.AsMechanism()
	case "scram-sha-256":
		return user.AsSha256Mechanism()
	}
	return user.AsSha512Mechanism()
}
