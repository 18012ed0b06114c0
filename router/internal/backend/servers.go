package backend

import (
	"context"
	"net"
	"net/url"
	"path"
	"strings"
)

// Servers names the gateway.
func (g *Gateway) Servers(context.Context) []string { return []string{ServerName(g.base)} }

// ServerName is the same for all spellings of an HTTP service's URL. The host is not
// resolved, since one address often serves many.
func ServerName(service *url.URL) string {
	port := service.Port()
	if port == "80" || port == "443" {
		port = ""
	}
	return "http://" + net.JoinHostPort(strings.ToLower(service.Hostname()), port) + path.Clean("/"+service.Path)
}
