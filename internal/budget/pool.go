package budget

import (
	"context"
	"errors"
	"sync"
)

var (
	errShareUsed = errors.New("the user's share is in use")
	errPoolUsed  = errors.New("the pool is in use")
)

// pool is a number of bytes, of which one user can hold only a share.
type pool struct {
	share int64
	all   *quota

	mu    sync.Mutex
	users map[string]*quota
}

func newPool(capacity, share int64) *pool {
	return &pool{share: share, all: &quota{free: capacity}, users: map[string]*quota{}}
}

func (p *pool) shareOf(user string) *quota {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users[user] == nil {
		p.users[user] = &quota{free: p.share}
	}
	return p.users[user]
}

// take waits first among the user's own requests. So however many a user sends, no more than one
// share of them is ahead of someone else's.
func (p *pool) take(ctx context.Context, user string, bytes int64) error {
	share := p.shareOf(user)
	if err := share.take(ctx, bytes); err != nil {
		return err
	}
	if err := p.all.take(ctx, bytes); err != nil {
		share.give(bytes)
		return err
	}
	return nil
}

// takeNow never waits. It takes the bytes if they are free, whoever is queued.
func (p *pool) takeNow(user string, bytes int64) error {
	share := p.shareOf(user)
	if !share.takeNow(bytes) {
		return errShareUsed
	}
	if !p.all.takeNow(bytes) {
		share.give(bytes)
		return errPoolUsed
	}
	return nil
}

func (p *pool) give(user string, bytes int64) {
	if bytes == 0 {
		return // most requests hold nothing, and need none of the locks
	}
	p.all.give(bytes)
	p.shareOf(user).give(bytes)
}
