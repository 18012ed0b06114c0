package web

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/featreg/featreg/internal/paths"
)

// cookiePath keeps featreg's cookies from other applications behind the same proxy.
func (s *server) cookiePath() string { return cmp.Or(s.opts.BasePath, "/") }

// localAddress returns an address that a request supplied if it is one of featreg's, or else Home.
func localAddress(address string) string {
	_, err := url.Parse(address) // refuses control characters, which browsers would skip
	path, _, _ := strings.Cut(address, "?")
	if err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return paths.Home
	}
	return address
}
