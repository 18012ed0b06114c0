package redisson

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/redis/rueidis"
)

// A replica that has restarted, or lost its master, answers as if all were well. So does a former master outside a
// cluster. Each pipeline to such a server starts with ROLE, and the reply says whether to believe the rest.

// maxProbeInterval bounds how long a server that has recovered stays unused.
const maxProbeInterval = time.Second

// read sends a command for each key. Each reply is an error or can be believed.
// The error says that another server may do better.
func (n *node) read(ctx context.Context, keys []string, command Command) ([]rueidis.RedisResult, error) {
	client, err := n.connect(ctx)
	if err != nil {
		return failAll(len(keys), err), err
	}
	commands := make([]rueidis.Completed, 0, 1+len(keys))
	if n.mustProveRole() {
		commands = append(commands, client.B().Role().Build())
	}
	for _, key := range keys {
		commands = append(commands, command(client.B(), key))
	}
	replies := client.DoMulti(ctx, commands...)
	if n.mustProveRole() {
		fault := n.roleFault(replies[0])
		replies = replies[1:]
		if fault != nil {
			failMisses(replies, fault)
			return replies, fault
		}
	}
	for i := range replies {
		if err := replies[i].Error(); isUnavailable(err) {
			return replies, err
		}
	}
	return replies, nil
}

func (n *node) mustProveRole() bool {
	return n.role == replica || (n.role == master && n.config.mode == sentinelMode)
}

// roleFault returns why a server that gave this reply to ROLE cannot be believed, or nil.
func (n *node) roleFault(reply rueidis.RedisResult) error {
	if err := reply.NonRedisError(); err != nil || !n.mustProveRole() {
		return err
	}
	// A master says "master" first. A replica says "slave", its master's host and port, and the state of its link.
	words, err := reply.AsStrSlice()
	switch {
	case n.role == master && (err != nil || slices.Index(words, "master") == 0):
		return nil // an account may be denied ROLE, and no server is better than the master
	case n.role == master:
		return fmt.Errorf("%s is no longer a master", n.address)
	case err != nil:
		return fmt.Errorf("the replica %s does not say whether it is in sync: %s", n.address, err.Error())
	case len(words) < 4 || words[0] != "slave" || words[3] != "connected":
		return fmt.Errorf("%s is not a replica that is in sync with its master", n.address)
	case n.follows == "":
		return nil
	}
	parts, _ := reply.ToArray()
	port, _ := parts[2].AsInt64()
	if followed := net.JoinHostPort(words[1], strconv.FormatInt(port, 10)); !mayBeOneServer(followed, n.follows) {
		return fmt.Errorf("%s is a replica of %s, and not of %s", n.address, followed, n.follows)
	}
	return nil
}

// mayBeOneServer compares only the ports unless both addresses have an IP address, since a host has many names.
func mayBeOneServer(first, second string) bool {
	firstHost, firstPort, _ := net.SplitHostPort(first)
	secondHost, secondPort, _ := net.SplitHostPort(second)
	firstIP, secondIP := net.ParseIP(firstHost), net.ParseIP(secondHost)
	return firstPort == secondPort && (firstIP == nil || secondIP == nil || firstIP.Equal(secondIP))
}

func (n *node) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, n.config.timeout)
	defer cancel()
	return n.roleFault(n.do(ctx, "ROLE"))
}

// doubt puts a server last in line until it passes a probe. One that was only busy is back after one round trip.
func (n *node) doubt() {
	if !n.doubted.CompareAndSwap(false, true) {
		return
	}
	go func() {
		defer n.doubted.Store(false)
		err := n.probe(n.life)
		if err == nil || n.life.Err() != nil {
			return
		}
		n.log.Warn("avoiding a Redis server", "address", n.address, "error", err)
		for sleep(n.life, min(n.config.scanInterval, maxProbeInterval)) {
			if n.probe(n.life) == nil {
				n.log.Info("a Redis server is back", "address", n.address)
				return
			}
		}
	}()
}

// failMisses leaves only the replies that show something of their keys.
func failMisses(replies []rueidis.RedisResult, err error) {
	for i := range replies {
		if message, failure := replies[i].ToMessage(); failure != nil || !holdsData(message) {
			replies[i] = rueidis.NewErrorResult(err)
		}
	}
}

func holdsData(message rueidis.RedisMessage) bool {
	if !message.IsArray() {
		return !message.IsNil()
	}
	elements, _ := message.ToArray()
	if isScanPage := len(elements) == 2 && elements[1].IsArray(); isScanPage {
		return holdsData(elements[1])
	}
	return slices.ContainsFunc(elements, holdsData)
}

func failAll(count int, err error) []rueidis.RedisResult {
	return slices.Repeat([]rueidis.RedisResult{rueidis.NewErrorResult(err)}, count)
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
