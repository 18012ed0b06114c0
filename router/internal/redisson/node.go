package redisson

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/redis/rueidis"
	"golang.org/x/sync/singleflight"
)

// role is what a server is taken to be.
type role uint8

const (
	master role = iota
	replica
	sentinel
)

// post is a server in a role. A server that changes its role gets new connections, since a cluster lets
// only those to a replica say READONLY. Without that, a former master answers MOVED and never a false miss.
type post struct {
	address string
	role    role
	// follows is the master that sentinels name for a replica. In a cluster, the replica of another one answers MOVED.
	follows string
}

// node is the connections to one server. It dials when it is first used.
type node struct {
	post
	config *config
	log    *slog.Logger

	life    context.Context // ends when the node is closed
	end     context.CancelFunc
	client  atomic.Pointer[rueidis.Client]
	dialing singleflight.Group
	mu      sync.Mutex // keeps a dial that ends after close from leaving a connection open

	isProxy atomic.Bool
	doubted atomic.Bool
}

// connect dials once for all who wait. After the first success rueidis reconnects by itself.
func (n *node) connect(ctx context.Context) (rueidis.Client, error) {
	if client := n.client.Load(); client != nil {
		return *client, nil
	}
	select {
	case dialed := <-n.dialing.DoChan("", func() (any, error) { return nil, n.startClient() }):
		if dialed.Err != nil {
			return nil, dialed.Err
		}
		return *n.client.Load(), nil
	case <-n.life.Done():
		return nil, rueidis.ErrClosing
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (n *node) startClient() error {
	if n.client.Load() != nil {
		return nil
	}
	client, err := rueidis.NewClient(n.clientOption())
	if err != nil {
		if client != nil { // rueidis can return both
			client.Close()
		}
		return err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.life.Err() != nil {
		client.Close()
		return rueidis.ErrClosing
	}
	n.client.Store(&client)
	return nil
}

func (n *node) clientOption() rueidis.ClientOption {
	option := rueidis.ClientOption{
		InitAddress:       []string{n.address},
		ForceSingleClient: true,
		DialCtxFn: func(ctx context.Context, _ string, _ *net.Dialer, _ *tls.Config) (net.Conn, error) {
			return n.dial(ctx)
		},
		ClientSetInfo: rueidis.DisableClientSetInfo,
		DisableCache:  true, // server-assisted caching needs Redis 6, and most proxies lack it
		AlwaysRESP2:   true, // rueidis gives a RESP3 hash only as a Go map, which is slow to build
		DisableRetry:  true, // a retry may need another server
	}
	if n.config.mode == clusterMode || n.role == sentinel {
		option.PipelineMultiplex = -1 // one connection
	}
	return option
}

// do sends one command.
func (n *node) do(ctx context.Context, command ...string) rueidis.RedisResult {
	client, err := n.connect(ctx)
	if err != nil {
		return rueidis.NewErrorResult(err)
	}
	return client.Do(ctx, client.B().Arbitrary(command...).Build())
}

func (n *node) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.end()
	if client := n.client.Load(); client != nil {
		(*client).Close()
	}
}
