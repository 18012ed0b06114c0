package redisson

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/rueidis"
)

type slotRange struct {
	first, last int64
	owner       *shard
}

// shardOf returns nil if no node of the cluster serves the key.
func (l *layout) shardOf(key string) *shard {
	command := rueidis.Completed{}.SetSlot(key) // rueidis has the hash function, but does not export it
	slot := int64(command.Slot())
	i, _ := slices.BinarySearchFunc(l.slots, slot, func(r slotRange, slot int64) int {
		return cmp.Compare(r.last, slot)
	})
	if i == len(l.slots) || slot < l.slots[i].first {
		return nil
	}
	return l.slots[i].owner
}

// scanCluster takes the layout from the first node that tells one. If that is outdated, redirects make up for it.
func (c *Conn) scanCluster(ctx context.Context) (*layout, error) {
	var known []*node
	if current := c.layout.Load(); current != nil {
		known = current.nodes()
		shuffle(known)
	}
	ask := func(n *node) ([]rueidis.RedisMessage, error) { return n.do(ctx, "CLUSTER", "SLOTS").ToArray() }
	var failure error
	for a := range askInTurn(ctx, trustedFirst(append(known, c.seeds...)), ask) {
		if len(c.seeds) == 1 && a.from == c.seeds[0] && saysItIsNoCluster(a.err) {
			return c.soleLayout(), nil
		}
		if found := c.layoutOf(a.value, a.from); len(found.slots) > 0 {
			return found, nil
		}
		if failure == nil {
			failure = a.err
		}
	}
	if failure == nil {
		failure = ctx.Err()
	}
	if failure == nil {
		return nil, errors.New("no node of the cluster serves any slot")
	}
	return nil, fmt.Errorf("ask the cluster for its slots: %w", failure)
}

// saysItIsNoCluster is true of a lone server, and of the proxies that clouds put before their clusters.
func saysItIsNoCluster(err error) bool {
	reply, ok := rueidis.IsRedisErr(err)
	if !ok {
		return false
	}
	text := strings.ToLower(reply.Error())
	return strings.Contains(text, "cluster") || text == "command is not allowed"
}

// layoutOf reads the reply to CLUSTER SLOTS. Each entry has a first and a last slot, the master, and its replicas.
func (c *Conn) layoutOf(entries []rueidis.RedisMessage, asked *node) *layout {
	found := &layout{}
	byMaster := map[string]*shard{}
	for _, entry := range entries {
		parts, _ := entry.ToArray()
		if len(parts) < 3 {
			continue
		}
		address, ok := addressOf(parts[2], asked)
		if !ok {
			continue
		}
		owner := byMaster[address]
		if owner == nil {
			owner = &shard{master: c.nodeAt(post{address: address, role: master})}
			for _, part := range parts[3:] {
				if address, ok := addressOf(part, asked); ok {
					owner.replicas = append(owner.replicas, c.nodeAt(post{address: address, role: replica}))
				}
			}
			byMaster[address] = owner
			found.shards = append(found.shards, owner)
		}
		first, _ := parts[0].AsInt64()
		last, _ := parts[1].AsInt64()
		found.slots = append(found.slots, slotRange{first: first, last: last, owner: owner})
	}
	slices.SortFunc(found.slots, func(a, b slotRange) int { return cmp.Compare(a.first, b.first) })
	return found
}

// addressOf reads a node of CLUSTER SLOTS, which starts with a host and a port. The host "?" is unknown.
func addressOf(entry rueidis.RedisMessage, asked *node) (string, bool) {
	parts, _ := entry.ToArray()
	if len(parts) < 2 {
		return "", false
	}
	host, _ := parts[0].ToString() // nil means the same as ""
	port, err := parts[1].AsInt64()
	return endpoint(host, strconv.FormatInt(port, 10), asked), err == nil && host != "?"
}

// endpoint completes an address that a node gave. Without a host, it means the host that was asked.
func endpoint(host, port string, asked *node) string {
	if host == "" {
		host, _, _ = net.SplitHostPort(asked.address)
	}
	return net.JoinHostPort(host, port)
}

// readImporting reads keys that have already moved to this node, while their slot has not.
func (n *node) readImporting(ctx context.Context, keys []string, command Command) []rueidis.RedisResult {
	client, err := n.connect(ctx)
	if err != nil {
		return failAll(len(keys), err)
	}
	var commands []rueidis.Completed
	for _, key := range keys {
		commands = append(commands, client.B().Asking().Build(), command(client.B(), key))
	}
	pairs := client.DoMulti(ctx, commands...)
	replies := make([]rueidis.RedisResult, len(keys))
	for i := range replies {
		replies[i] = pairs[2*i+1]
	}
	return replies
}
