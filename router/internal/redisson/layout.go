package redisson

import (
	"context"
	"slices"
	"time"
)

// minScanPause keeps a stream of failed reads from becoming a stream of scans.
const minScanPause = 100 * time.Millisecond

// layout says which servers hold which keys. It is immutable.
type layout struct {
	shards []*shard
	// slots is in order. It is nil outside a cluster, where one shard has all keys.
	slots []slotRange
	// epoch counts the failovers that the sentinels know of.
	epoch int64
}

func (l *layout) nodes() []*node {
	var nodes []*node
	for _, s := range l.shards {
		nodes = append(nodes, s.nodes()...)
	}
	return nodes
}

// soleLayout is that of the one server that the file names.
func (c *Conn) soleLayout() *layout { return &layout{shards: []*shard{{master: c.seeds[0]}}} }

// awaitLayout makes the first scan, once for all who wait. Later ones are made in the background.
func (c *Conn) awaitLayout(ctx context.Context) (*layout, error) {
	if current := c.layout.Load(); current != nil {
		return current, nil
	}
	select {
	case scanned := <-c.firstScan.DoChan("", func() (any, error) { return nil, c.startScanning() }):
		return c.layout.Load(), scanned.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *Conn) startScanning() error {
	if c.layout.Load() != nil {
		return nil
	}
	if err := c.scan(); err != nil {
		return err
	}
	go c.keepScanning()
	return nil
}

// keepScanning leaves the last layout in use while nobody can tell a newer one.
func (c *Conn) keepScanning() {
	failing := false
	for sleep(c.life, min(minScanPause, c.scanInterval)) {
		select {
		case <-time.After(c.scanInterval):
		case <-c.scanWanted:
		case <-c.life.Done():
			return
		}
		err := c.scan()
		if err != nil && !failing && c.life.Err() == nil {
			c.log.Warn("keeping the last known Redis servers", "error", err)
		}
		failing = err != nil
	}
}

func (c *Conn) scanSoon() {
	select {
	case c.scanWanted <- struct{}{}:
	default:
	}
}

func (c *Conn) scan() error {
	ctx, cancel := context.WithTimeout(c.life, c.timeout)
	defer cancel()
	find := c.scanCluster
	if c.mode == sentinelMode {
		find = c.scanSentinels
	}
	next, err := find(ctx)
	if err != nil {
		return err
	}
	c.layout.Store(next)
	c.closeAllBut(slices.Concat(next.nodes(), c.seeds))
	return nil
}
