package redisson

import (
	"context"
	"iter"
	"time"
)

// maxPatience is how long a server may be silent before another is asked too.
const maxPatience = 250 * time.Millisecond

// patience leaves half of ctx's time to the next server.
func patience(ctx context.Context) time.Duration {
	deadline, ok := ctx.Deadline()
	if !ok {
		return maxPatience
	}
	return min(maxPatience, time.Until(deadline)/2)
}

type answer[T any] struct {
	from  *node
	value T
	err   error
}

// askInTurn yields the answers of some servers as they come. It asks the next server when the loop goes on, or when
// the last one is late. It ends when all have answered, or with ctx. A server that fails or is late is doubted.
func askInTurn[T any](ctx context.Context, nodes []*node, ask func(*node) (T, error)) iter.Seq[answer[T]] {
	return func(yield func(answer[T]) bool) {
		answers := make(chan answer[T], len(nodes))
		var latest *node
		for asked, heard := 0, 0; heard < len(nodes); {
			var late <-chan time.Time
			if asked < len(nodes) {
				next := nodes[asked]
				go func() {
					value, err := ask(next)
					answers <- answer[T]{from: next, value: value, err: err}
				}()
				latest = next
				asked++
				late = time.After(patience(ctx))
			}
			select {
			case a := <-answers:
				heard++
				if a.err != nil {
					a.from.doubt()
				}
				if !yield(a) {
					return
				}
			case <-late:
				latest.doubt()
			case <-ctx.Done():
				latest.doubt() // callers who all hang up early would never find a frozen server late
				return
			}
		}
	}
}

// trustedFirst returns the nodes in their order, but with the doubted ones last.
func trustedFirst(nodes []*node) []*node {
	trusted := make([]*node, 0, len(nodes))
	var doubted []*node
	for _, n := range nodes {
		if n.doubted.Load() {
			doubted = append(doubted, n)
		} else {
			trusted = append(trusted, n)
		}
	}
	return append(trusted, doubted...)
}
