package budget

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"
)

var (
	errShareUsed = errors.New("the user's share is in use")
	errPoolUsed  = errors.New("the pool is in use")
)

// pool is a number of bytes, of which one user can hold only a share.
type pool struct {
	share int64
	all   *semaphore.Weighted

	mu    sync.Mutex
	users map[string]*semaphore.Weighted
}

func newPool(capacity, share int64) *pool {
	return &pool{share: share, all: semaphore.NewWeighted(capacity), users: map[string]*semaphore.Weighted{}}
}

func (p *pool) shareOf(user string) *semaphore.Weighted {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.users[user] == nil {
		p.users[user] = semaphore.NewWeighted(p.share)
	}
	return p.users[user]
}

// take waits first among the user's own requests. So however many a user sends, no more than one
// share of them is ahead of someone else's.
func (p *pool) take(ctx context.Context, user string, bytes int64) error {
	share := p.shareOf(user)
	if err := share.Acquire(ctx, bytes); err != nil {
		return err
	}
	if err := p.all.Acquire(ctx, bytes); err != nil {
		share.Release(bytes)
		return err
	}
	return nil
}

// takeNow fails where take would wait.
func (p *pool) takeNow(user string, bytes int64) error {
	share := p.shareOf(user)
	if !share.TryAcquire(bytes) {
		return errShareUsed
	}
	if !p.all.TryAcquire(bytes) {
		share.Release(bytes)
		return errPoolUsed
	}
	return nil
}

func (p *pool) give(user string, bytes int64) {
	if bytes > 0 {
		p.all.Release(bytes)
		p.shareOf(user).Release(bytes)
	}
}
