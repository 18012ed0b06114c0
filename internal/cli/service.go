package cli

import (
	"errors"
	"log/slog"
	"time"

	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/terminal"
)

// serviceFlags are for commands that run until they are stopped.
type serviceFlags struct {
	TLSCert       string            `name:"tls-cert" group:"Operation:" placeholder:"FILE" help:"Serve HTTPS with this certificate chain, in PEM. It is read again when renewed."`
	TLSKey        string            `name:"tls-key" group:"Operation:" placeholder:"FILE" help:"The certificate's private key."`
	TrustedProxy  []server.Network  `group:"Operation:" placeholder:"CIDR" help:"Reverse proxies whose X-Forwarded-For and X-Request-Id to believe."`
	MetricsListen string            `group:"Operation:" placeholder:"HOST:PORT" help:"Serve Prometheus metrics on this address, without a login. They are off by default."`
	LogFormat     string            `group:"Operation:" enum:"auto,json,text" default:"auto" help:"json, text, or auto: text on a terminal and JSON elsewhere."`
	LogLevel      slog.Level        `group:"Operation:" default:"info" help:"debug, info, warn or error."`
	LogRequests   server.RequestLog `group:"Operation:" enum:"all,errors,none" default:"all" help:"Which requests to log: all, errors or none."`
	ShutdownDelay time.Duration     `group:"Operation:" default:"0s" help:"How long to keep serving after SIGTERM, with /readyz failing, so that a load balancer notices."`
}

// listen opens the service's ports, and makes con.log the service's log.
func (f serviceFlags) listen(con *console, address string, public server.PublicURL) (*server.Listener, error) {
	asJSON := f.LogFormat == "json" || (f.LogFormat == "auto" && !terminal.IsTerminal(con.err))
	con.log = server.NewLogger(con.err, asJSON, f.LogLevel)
	return server.Listen(server.Config{
		Address:        address,
		CertFile:       f.TLSCert,
		KeyFile:        f.TLSKey,
		PublicURL:      public,
		Proxies:        f.TrustedProxy,
		MetricsAddress: f.MetricsListen,
		RequestLog:     f.LogRequests,
		ShutdownDelay:  f.ShutdownDelay,
	})
}

func requireTokenOffLoopback(listener *server.Listener, token string) error {
	if !listener.IsLoopback() && token == "" {
		return errors.New("feature values are personal data: give --require-token, or listen on loopback")
	}
	return nil
}
