package server

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// PublicURL is the address at which users find a service, without a slash at its end.
type PublicURL string

// plainPath needs no escaping in a URL, a cookie or HTML.
var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

// UnmarshalText checks an operator's flag.
func (p *PublicURL) UnmarshalText(text []byte) error {
	given := strings.TrimRight(string(text), "/")
	if given != "" && !isPlainURL(given) {
		return errors.New(
			"give http:// or https://, a host and at most a plain path, as in https://tools.example.com/featreg")
	}
	*p = PublicURL(given)
	return nil
}

// isPlainURL reports whether a URL has a web scheme, a host, a plain path and nothing else.
func isPlainURL(text string) bool {
	address, err := url.Parse(text)
	if err != nil {
		return false
	}
	if address.Scheme != "http" && address.Scheme != "https" {
		return false
	}
	if address.Hostname() == "" || !plainPath.MatchString(address.Path) {
		return false
	}
	return text == address.Scheme+"://"+address.Host+address.Path
}

// Prefix is the path under which a reverse proxy shows the service, or "".
func (p PublicURL) Prefix() string {
	address, _ := url.Parse(string(p)) // checked when it was given
	return address.Path
}

// IsHTTPS reports whether browsers come over TLS, wherever that ends.
func (p PublicURL) IsHTTPS() bool { return strings.HasPrefix(string(p), "https:") }

// mount has e answer both with and without the prefix, so a proxy need not strip it, and
// routers and health checks that come directly need not add it.
func (p PublicURL) mount(e *echo.Echo) error {
	prefix := p.Prefix()
	if prefix == "" {
		return nil
	}
	for _, route := range e.Routes() {
		if _, clashes := cutPath(route.Path, prefix); clashes {
			return fmt.Errorf("--public-url cannot end in %s, which is one of featreg's own paths; choose another, "+
				"such as /featreg", prefix)
		}
	}
	e.Pre(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			address := c.Request().URL
			address.Path, _ = cutPath(address.Path, prefix)
			address.RawPath, _ = cutPath(address.RawPath, prefix)
			return next(c)
		}
	})
	return nil
}

// cutPath removes whole leading segments.
func cutPath(path, prefix string) (rest string, found bool) {
	if path == prefix {
		return "/", true
	}
	rest, found = strings.CutPrefix(path, prefix)
	if !found || rest[0] != '/' {
		return path, false
	}
	return rest, true
}

// Network is one IP address, or a range in CIDR notation.
type Network struct{ netip.Prefix }

// UnmarshalText checks an operator's flag.
func (n *Network) UnmarshalText(text []byte) error {
	if address, err := netip.ParseAddr(string(text)); err == nil {
		n.Prefix = netip.PrefixFrom(address, address.BitLen())
		return nil
	}
	prefix, err := netip.ParsePrefix(string(text))
	if err != nil {
		return fmt.Errorf("%q is neither an IP address nor a range such as 10.0.0.0/8", text)
	}
	n.Prefix = prefix
	return nil
}

// addressExtractor takes the last address in X-Forwarded-For that is not a proxy's.
func addressExtractor(proxies []Network) echo.IPExtractor {
	if len(proxies) == 0 {
		return echo.ExtractIPDirect()
	}
	// echo would otherwise believe every machine on the private network.
	trust := []echo.TrustOption{echo.TrustLoopback(false), echo.TrustLinkLocal(false), echo.TrustPrivateNet(false)}
	for _, proxy := range proxies {
		trust = append(trust, echo.TrustIPRange(&net.IPNet{
			IP: proxy.Masked().Addr().AsSlice(), Mask: net.CIDRMask(proxy.Bits(), proxy.Addr().BitLen()),
		}))
	}
	return echo.ExtractIPFromXFFHeader(trust...)
}

func comesFrom(request *http.Request, proxies []Network) bool {
	peer, err := netip.ParseAddrPort(request.RemoteAddr)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(proxies, func(proxy Network) bool { return proxy.Contains(peer.Addr().Unmap()) })
}
