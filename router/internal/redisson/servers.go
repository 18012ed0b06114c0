package redisson

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"
)

const (
	// namingTimeout bounds the wait for name servers, and for a cluster's list of nodes.
	namingTimeout = 2 * time.Second
	// lateNamesLifetime is how long nobody waits again after a search that ran out of time.
	lateNamesLifetime = time.Minute
)

// lateNames is what a search for the servers' names had found when it ran out of time.
type lateNames struct {
	servers []string
	at      time.Time
}

// Servers names the database at each of its addresses: by host name and by IP address, and
// at every master and replica, since two files may list different ones.
//
// A live read asks this of every store. So while one does not answer, it is searched for in
// the background, and callers get what the last search found.
func (c *Conn) Servers(ctx context.Context) []string {
	late := c.lateNames.Load()
	search := c.naming.DoChan("", func() (any, error) { return c.searchInTime(context.WithoutCancel(ctx)), nil })
	if late != nil && time.Since(late.at) < lateNamesLifetime {
		return slices.Clone(late.servers)
	}
	select {
	case found := <-search:
		return slices.Clone(found.Val.([]string))
	case <-ctx.Done():
		return c.searchServers(ctx) // which now gives only what the file says
	}
}

// searchInTime notes in c.lateNames whether the search ran out of time.
func (c *Conn) searchInTime(ctx context.Context) []string {
	ctx, cancel := context.WithTimeout(ctx, namingTimeout)
	defer cancel()
	servers := c.searchServers(ctx)
	if ctx.Err() != nil {
		c.lateNames.Store(&lateNames{servers: servers, at: time.Now()})
		return servers
	}
	// A search of a cluster also ends in time if its scan has just given up. Only a layout
	// shows that the cluster answers again.
	if c.layout.Load() != nil {
		c.lateNames.Store(nil)
	}
	return servers
}

func (c *Conn) searchServers(ctx context.Context) []string {
	var servers []string
	for _, seed := range c.seeds {
		servers = append(servers, c.namesOf(ctx, seed)...)
	}
	if current, err := c.awaitLayout(ctx); err == nil {
		for _, n := range current.nodes() {
			if !slices.Contains(c.seeds, n) {
				servers = append(servers, c.namesOf(ctx, n)...)
			}
		}
	}
	slices.Sort(servers)
	return slices.Compact(servers)
}

func (c *Conn) namesOf(ctx context.Context, n *node) []string {
	host, port, _ := net.SplitHostPort(n.address)         // it was checked when it was read
	hosts, _ := net.DefaultResolver.LookupHost(ctx, host) // without an answer, the name alone must do
	var names []string
	for _, host := range append(hosts, strings.ToLower(host)) {
		name := fmt.Sprintf("redis://%s/%d", net.JoinHostPort(host, port), c.database)
		if n.role == sentinel { // it may watch other stores too
			name += "#" + c.masterName
		}
		names = append(names, name)
	}
	return names
}
