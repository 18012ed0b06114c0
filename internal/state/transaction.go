package state

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
)

// OnAccessChange has react called in each write that changes users, teams, tokens or endpoints,
// with the transaction as it sees them before and after. Call it before the first write.
func (r *Replica) OnAccessChange(react func(before, after *Call) error) {
	r.onAccessChange = append(r.onAccessChange, react)
}

const (
	// deadlockAttempts allows for deadlocks with a site's own SQL.
	deadlockAttempts = 3
	// stateLockPatience is how long a write waits for those of other replicas.
	stateLockPatience = 50 * time.Second
)

// ErrLate is what [Replica.WriteIfPrompt] returns in place of doing the work.
var ErrLate = errors.New("the write waited long for its turn")

// Write runs a use case in one transaction. work may run more than once.
func (r *Replica) Write(ctx context.Context, actor Actor, work func(tx *Tx) error) error {
	return r.WriteIfPrompt(ctx, actor, 0, work)
}

// WriteIfPrompt is [Replica.Write], unless its turn takes longer than maxWait to come. 0 is no limit.
func (r *Replica) WriteIfPrompt(
	ctx context.Context, actor Actor, maxWait time.Duration, work func(tx *Tx) error,
) error {
	asked := time.Now()
	select {
	case r.writing <- struct{}{}:
		defer func() { <-r.writing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	for attempt := 1; ; attempt++ {
		tx, err := r.begin(ctx, actor)
		if err != nil {
			return err
		}
		if attempt == 1 && maxWait > 0 && time.Since(asked) > maxWait {
			tx.DB.Rollback()
			return ErrLate
		}
		err = tx.run(ctx, work)
		if errors.Is(err, errAuditAhead) && attempt == 1 {
			if err := r.repairAudit(ctx); err != nil {
				return err
			}
			continue
		}
		if attempt == deadlockAttempts || !database.IsRetryable(err) {
			return err
		}
	}
}

// WriteValue is [Replica.Write] for a use case with a result.
func WriteValue[T any](ctx context.Context, r *Replica, actor Actor, work func(tx *Tx) (T, error)) (T, error) {
	var result T
	err := r.Write(ctx, actor, func(tx *Tx) (err error) {
		result, err = work(tx)
		return err
	})
	return result, err
}

// begin starts a transaction and locks the state. The caller has its turn in r.writing.
func (r *Replica) begin(ctx context.Context, actor Actor) (*Tx, error) {
	deadline := time.Now().Add(stateLockPatience)
	for {
		db, err := r.db.BeginWrite(ctx)
		if err != nil {
			return nil, fmt.Errorf("begin a transaction: %w", err)
		}
		state, err := r.lockLatest(db)
		if err == nil {
			call := &Call{View: r.view.Load(), r: r, DB: db, Actor: actor, Now: r.Now()}
			return &Tx{Call: call, Writer: &Writer{Next: state, call: call}}, nil
		}
		db.Rollback()
		// A write gives up on any lock after a second, and another replica may need this one for longer.
		busy := database.IsLockTimeout(err) || database.IsRetryable(err)
		if !busy || time.Now().After(deadline) {
			return nil, fmt.Errorf("lock the state: %w", err)
		}
	}
}

// run does the work and ends the transaction.
func (tx *Tx) run(ctx context.Context, work func(tx *Tx) error) error {
	defer tx.DB.Rollback() // does nothing after a commit
	if err := tx.claimKey(); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	if tx.quiet && tx.Next == tx.State {
		return tx.DB.Commit().Error
	}
	next, err := tx.prepare()
	if err != nil {
		return err
	}
	err = tx.commit(next)
	if database.IsUnreachable(err) {
		return tx.recoverCommit(ctx, err)
	}
	return err
}

// lockLatest locks the state, and brings the view up to it.
func (r *Replica) lockLatest(db *gorm.DB) (store.State, error) {
	state, err := store.LockState(db)
	if err != nil {
		return state, err
	}
	r.advancing.Lock()
	defer r.advancing.Unlock()
	return state, r.catchUp(db, state)
}

// WriteAside runs bookkeeping that no actor asked for and no view holds, without the lock on the
// state. SQLite has only one lock, so there the work queues with this replica's other writes,
// and does not time out behind a long one.
func (r *Replica) WriteAside(ctx context.Context, work func(db *gorm.DB) error) error {
	if r.db.Dialect == database.SQLite {
		r.writing <- struct{}{}
		defer func() { <-r.writing }()
	}
	return work(r.db.WithContext(ctx))
}
