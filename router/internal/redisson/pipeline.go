package redisson

import (
	"context"
	"errors"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/rueidis"
)

const (
	// retryPause replaces Redisson's retryInterval, whose 1.5 s would let a dead source hold up every batch.
	retryPause = 5 * time.Millisecond
	// maxDetours is how often a command is sent again, whatever retryAttempts says, if no server was at fault.
	maxDetours = 5
)

// Command builds the command for one key. It may be called again for a key, concurrently, and after the read has ended.
type Command func(b rueidis.Builder, key string) rueidis.Completed

// Pipeline sends one command for each key, all at once, and returns the replies in order.
// The keys are whole, since they decide where in a cluster each command goes.
func (c *Conn) Pipeline(ctx context.Context, keys []string, command Command) ([]rueidis.RedisResult, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	if _, err := c.awaitLayout(ctx); err != nil {
		return nil, err
	}
	p := &pipeline{conn: c, keys: keys, command: command, replies: make([]rueidis.RedisResult, len(keys))}
	positions := make([]int, len(keys))
	for i := range positions {
		positions[i] = i
	}
	p.send(ctx, p.routesOf(positions), 0)
	return p.replies, nil
}

// Prefixed returns each key with a prefix before it.
func Prefixed(prefix string, keys []string) []string {
	if prefix == "" {
		return keys
	}
	prefixed := make([]string, len(keys))
	for i, key := range keys {
		prefixed[i] = prefix + key
	}
	return prefixed
}

type pipeline struct {
	conn    *Conn
	keys    []string
	command Command
	replies []rueidis.RedisResult
}

// route is where some keys are sent: to their shard, or else to the server that a redirect has named.
type route struct {
	shard    *shard
	redirect *node
	asking   bool // the redirect is ASK
}

// routes has the positions of the keys that take each route.
type routes map[route][]int

var errNoOwner = errors.New("no node of the cluster serves the key's slot")

// routesOf sends keys to their shards in the newest layout.
func (p *pipeline) routesOf(positions []int) routes {
	current := p.conn.layout.Load()
	if current.slots == nil && len(positions) > 0 {
		return routes{{shard: current.shards[0]}: positions}
	}
	all := routes{}
	for _, position := range positions {
		to := route{shard: current.shardOf(p.keys[position])}
		all[to] = append(all[to], position)
	}
	return all
}

// send takes the routes in parallel. Each retries by itself, so that a frozen shard holds up no other.
func (p *pipeline) send(ctx context.Context, all routes, round int) {
	var sending sync.WaitGroup
	left := len(all)
	for to, positions := range all {
		left--
		if left == 0 {
			p.sendTo(ctx, to, positions, round)
		} else {
			sending.Go(func() { p.sendTo(ctx, to, positions, round) })
		}
	}
	sending.Wait()
}

func (p *pipeline) sendTo(ctx context.Context, to route, positions []int, round int) {
	keys := make([]string, len(positions))
	for i, position := range positions {
		keys[i] = p.keys[position]
	}
	again := routes{}
	var retries []int
	for i, reply := range to.read(ctx, keys, p.command) {
		position := positions[i]
		p.replies[position] = reply
		err := reply.Error()
		if err == nil || ctx.Err() != nil {
			continue
		}
		if next, ok := p.redirectOf(err, to); ok && round < maxDetours {
			again[next] = append(again[next], position)
		} else if round < p.retryLimit(err) {
			retries = append(retries, position)
		}
	}
	if len(again) > 0 || slices.ContainsFunc(positions, p.wasUnavailable) {
		p.conn.scanSoon()
	}
	if len(retries) > 0 && sleep(ctx, retryPause) {
		maps.Copy(again, p.routesOf(retries))
	}
	p.send(ctx, again, round+1)
}

func (p *pipeline) wasUnavailable(position int) bool {
	return isUnavailable(p.replies[position].Error())
}

func (p *pipeline) retryLimit(err error) int {
	attempts := p.conn.retryAttempts
	switch {
	// Connections are shared, so another read's timeout can end one, and so can a new layout.
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled), errors.Is(err, rueidis.ErrClosing):
		return max(attempts, maxDetours)
	// That a server has closed an idle connection shows only at its next use, and a node has up to four.
	case isHangUp(err):
		return max(attempts, maxDetours)
	case isUnavailable(err) && !isRefusal(err):
		return attempts
	default:
		return 0
	}
}

// redirectOf returns the route that a cluster's MOVED or ASK names.
func (p *pipeline) redirectOf(err error, from route) (route, bool) {
	reply, ok := rueidis.IsRedisErr(err)
	if !ok || p.conn.mode != clusterMode {
		return route{}, false
	}
	address, moved := reply.IsMoved()
	asking := false
	if !moved {
		address, asking = reply.IsAsk()
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return route{}, false
	}
	asked := from.redirect
	if asked == nil {
		asked = from.shard.master
	}
	named := p.conn.nodeAt(post{address: endpoint(host, port, asked), role: master})
	return route{redirect: named, asking: asking}, true
}

func (r route) read(ctx context.Context, keys []string, command Command) []rueidis.RedisResult {
	switch {
	case r.asking:
		return r.redirect.readImporting(ctx, keys, command)
	case r.redirect != nil:
		return (&shard{master: r.redirect}).read(ctx, keys, command)
	case r.shard != nil:
		return r.shard.read(ctx, keys, command)
	default:
		return failAll(len(keys), errNoOwner)
	}
}

// isUnavailable reports whether an error is about the server, and not about the key or the command.
func isUnavailable(err error) bool {
	if err == nil || rueidis.IsRedisNil(err) {
		return false
	}
	if _, isReply := rueidis.IsRedisErr(err); !isReply {
		return true
	}
	code, _, _ := strings.Cut(err.Error(), " ")
	return slices.Contains([]string{"LOADING", "BUSY", "CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN"}, code)
}
