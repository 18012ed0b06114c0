package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/models"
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
	asJSON := f.LogFormat == "json" || f.LogFormat == "auto" && !terminal.IsTerminal(con.err)
	con.log = server.NewLogger(con.err, asJSON, f.LogLevel)
	return server.Listen(server.Config{
		Address: address, CertFile: f.TLSCert, KeyFile: f.TLSKey, PublicURL: public, Proxies: f.TrustedProxy,
		MetricsAddress: f.MetricsListen, RequestLog: f.LogRequests, ShutdownDelay: f.ShutdownDelay,
	})
}

type rateFlags struct {
	TokenRate   int            `group:"Operation:" default:"${token_rate}" help:"The requests a second that each API token may make of each replica."`
	TokenRateOf map[string]int `group:"Operation:" placeholder:"USER=N" help:"Another rate for one user's tokens. Repeat it for several."`
}

func (f rateFlags) rates() (accounts.TokenRates, error) {
	rates, lowest := accounts.TokenRates{Each: f.TokenRate, Of: map[string]int{}}, f.TokenRate
	for name, rate := range f.TokenRateOf {
		user, ok := models.Handle(name)
		if !ok {
			return rates, fmt.Errorf("--token-rate-of: %s", models.NotAHandle(name))
		}
		rates.Of[user], lowest = rate, min(lowest, rate)
	}
	if lowest < 1 {
		return rates, errors.New("a token's rate must be at least 1 request a second")
	}
	return rates, nil
}
