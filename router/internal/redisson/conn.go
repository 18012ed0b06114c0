package redisson

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/rueidis"
	"golang.org/x/sync/singleflight"

	"github.com/featreg/featreg/router/store"
)

// Conn is a Redis server or cluster. It connects when it is first used.
type Conn struct {
	option  rueidis.ClientOption
	timeout time.Duration

	client  atomic.Pointer[rueidis.Client]
	dialing singleflight.Group
	mu      sync.Mutex // keeps a dial that ends after Close from leaving a connection open
	closed  bool

	naming    singleflight.Group
	lateNames atomic.Pointer[lateNames] // set while searches for the servers' names run out of time

	widths widths
}

// Open reads a Redisson file.
func Open(folder store.Folder, file string) (*Conn, error) {
	content, err := folder.ReadFile(file)
	if err != nil {
		return nil, err
	}
	option, timeout, err := parse(content)
	if err != nil {
		return nil, err
	}
	return &Conn{option: option, timeout: timeout}, nil
}

// Close disconnects.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if client := c.client.Load(); client != nil {
		(*client).Close()
	}
}

// Pipeline sends one command for each key, all at once, and returns the replies in order.
func (c *Conn) Pipeline(
	ctx context.Context, keys []string, command func(b rueidis.Builder, key string) rueidis.Completed,
) ([]rueidis.RedisResult, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	client, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	commands := make([]rueidis.Completed, len(keys))
	for i, key := range keys {
		commands[i] = command(client.B(), key)
	}
	return client.DoMulti(ctx, commands...), nil
}

// connect dials once for all who wait. After the first success rueidis reconnects by itself.
func (c *Conn) connect(ctx context.Context) (rueidis.Client, error) {
	if client := c.client.Load(); client != nil {
		return *client, nil
	}
	select {
	case dialed := <-c.dialing.DoChan("", func() (any, error) { return nil, c.dial() }):
		if dialed.Err != nil {
			return nil, dialed.Err
		}
		return *c.client.Load(), nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Conn) dial() error {
	if c.client.Load() != nil {
		return nil
	}
	client, err := rueidis.NewClient(c.option)
	if err != nil {
		if client != nil { // rueidis can return both
			client.Close()
		}
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		client.Close()
		return rueidis.ErrClosing
	}
	c.client.Store(&client)
	return nil
}
