package redisson

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"github.com/redis/rueidis"
)

// opinion is what one sentinel says about the master.
type opinion struct {
	master   string
	replicas []string
	epoch    int64
}

// scanSentinels believes the sentinel that knows of the latest failover. One that was down or cut off
// still names the old master, which may be back, and empty.
func (c *Conn) scanSentinels(ctx context.Context) (*layout, error) {
	newest, allAnswered, err := c.askSentinels(ctx)
	if err != nil {
		return nil, fmt.Errorf("ask the sentinels for the master %q: %w", c.masterName, err)
	}
	// Epochs start again when sentinels are set up anew. So an older one counts if nothing speaks against it.
	current := c.layout.Load()
	if current != nil && newest.epoch < current.epoch && !allAnswered && current.shards[0].master.probe(ctx) == nil {
		return current, nil
	}
	only := &shard{master: c.nodeAt(post{address: newest.master, role: master})}
	for _, address := range newest.replicas {
		if address != newest.master { // during a failover it is listed as both
			at := post{address: address, role: replica, follows: newest.master}
			only.replicas = append(only.replicas, c.nodeAt(at))
		}
	}
	return &layout{shards: []*shard{only}, epoch: newest.epoch}, nil
}

// askSentinels asks all at once. When one has answered, it waits only a little for the others.
func (c *Conn) askSentinels(ctx context.Context) (newest *opinion, allAnswered bool, err error) {
	answers := make(chan answer[*opinion], len(c.seeds))
	for _, n := range c.seeds {
		go func() {
			heard, err := n.opinion(ctx)
			answers <- answer[*opinion]{value: heard, err: err}
		}()
	}
	var failure error
	var late <-chan time.Time
	for range c.seeds {
		select {
		case a := <-answers:
			if failure == nil {
				failure = a.err
			}
			if a.err == nil && (newest == nil || a.value.epoch > newest.epoch) {
				newest = a.value
				late = time.After(patience(ctx))
			}
		case <-late:
			return newest, false, nil
		}
	}
	if newest == nil {
		return nil, false, failure
	}
	return newest, failure == nil, nil
}

func (n *node) opinion(ctx context.Context) (*opinion, error) {
	client, err := n.connect(ctx)
	if err != nil {
		return nil, err
	}
	ask := func(question string) rueidis.Completed {
		return client.B().Arbitrary("SENTINEL", question, n.config.masterName).Build()
	}
	// In one pipeline, no failover ends between the answers. SLAVES is the name that Redis 4 knows too.
	replies := client.DoMulti(ctx, ask("MASTER"), ask("GET-MASTER-ADDR-BY-NAME"), ask("SLAVES"))
	state, err := replies[0].AsStrMap()
	if err != nil {
		return nil, err
	}
	// The state has the new epoch as soon as a replica is promoted, but the old address until the failover has ended.
	address, err := replies[1].AsStrSlice()
	if err != nil {
		return nil, err
	}
	if len(address) != 2 {
		return nil, errors.New("a sentinel names no address")
	}
	replicas, err := replies[2].ToArray()
	if err != nil {
		return nil, err
	}
	heard := &opinion{master: net.JoinHostPort(address[0], address[1])}
	heard.epoch, _ = strconv.ParseInt(state["config-epoch"], 10, 64) // without one, it is the oldest
	for _, entry := range replicas {
		if state, err := entry.AsStrMap(); err == nil {
			heard.replicas = append(heard.replicas, net.JoinHostPort(state["ip"], state["port"]))
		}
	}
	return heard, nil
}
