package redisson

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/redis/rueidis"
)

// shard is a master and its replicas.
type shard struct {
	master   *node
	replicas []*node
}

func (s *shard) nodes() []*node { return slices.Concat(s.replicas, []*node{s.master}) }

// read sends a command for each key to the first server that can answer them.
func (s *shard) read(ctx context.Context, keys []string, command Command) []rueidis.RedisResult {
	ask := func(n *node) ([]rueidis.RedisResult, error) { return n.read(ctx, keys, command) }
	mode := s.master.config.readMode
	if mode == readMaster || len(s.replicas) == 0 {
		replies, _ := ask(s.master) // each reply has its own error
		return replies
	}
	var replies []rueidis.RedisResult
	var ofReplicas [][]rueidis.RedisResult
	for a := range askInTurn(ctx, s.readOrder(mode), ask) {
		switch {
		case a.err == nil:
			return a.value
		case a.from == s.master:
			replies = a.value
		default:
			ofReplicas = append(ofReplicas, a.value)
		}
	}
	if replies == nil {
		return failAll(len(keys), ctx.Err())
	}
	// Until a dead master is replaced, its replicas are out of sync. What they hold is the newest that there is.
	for _, others := range ofReplicas {
		for i := range replies {
			if isUnavailable(replies[i].Error()) && others[i].Error() == nil {
				replies[i] = others[i]
			}
		}
	}
	return replies
}

func (s *shard) readOrder(mode readMode) []*node {
	nodes := s.nodes()
	if mode == readAny {
		shuffle(nodes)
	} else {
		shuffle(nodes[:len(s.replicas)])
	}
	return trustedFirst(nodes)
}

func shuffle(nodes []*node) {
	rand.Shuffle(len(nodes), func(i, j int) { nodes[i], nodes[j] = nodes[j], nodes[i] })
}
