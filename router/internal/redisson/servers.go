package redisson

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
)

// Servers names the database at each of its addresses: by host name and by IP address, and
// for a cluster at every node, since two files may list different ones.
func (c *Conn) Servers(ctx context.Context) []string {
	var servers []string
	for _, address := range c.option.InitAddress {
		servers = append(servers, c.namesOf(ctx, address)...)
	}
	if c.option.ForceSingleClient {
		return servers
	}
	client, err := c.connect(ctx)
	if err != nil {
		return servers
	}
	for address := range client.Nodes() {
		servers = append(servers, c.namesOf(ctx, address)...)
	}
	slices.Sort(servers)
	return slices.Compact(servers)
}

func (c *Conn) namesOf(ctx context.Context, address string) []string {
	host, port, _ := net.SplitHostPort(address)           // it was checked when the file was read
	hosts, _ := net.DefaultResolver.LookupHost(ctx, host) // without an answer, the name alone must do
	var names []string
	for _, host := range append(hosts, strings.ToLower(host)) {
		names = append(names, fmt.Sprintf("redis://%s/%d", net.JoinHostPort(host, port), c.option.SelectDB))
	}
	return names
}
