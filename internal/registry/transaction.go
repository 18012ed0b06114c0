package registry

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// call is one use case at work: who asks, what is published, and where to read more.
type call struct {
	*view
	r     *Registry
	db    *gorm.DB
	actor Actor
	now   time.Time
}

// read starts a use case that only reads, if the actor may read at all.
func (r *Registry) read(ctx context.Context, actor Actor) (*call, error) {
	c := r.callAs(ctx, actor)
	return c, c.require(auth.Read, auth.Anywhere)
}

func (r *Registry) callAs(ctx context.Context, actor Actor) *call {
	return &call{view: r.view.Load(), r: r, db: r.db.WithContext(ctx), actor: actor, now: r.Now()}
}

// txn is a use case that writes. It holds the lock on the state, so its view is the
// latest, and stays so until it commits.
type txn struct {
	call
	next     store.State
	releases []Released
	// seal is that of the release just made, until the next audit entry takes it.
	seal string
}

const (
	// deadlockAttempts allows for deadlocks with a site's own SQL.
	deadlockAttempts = 3
	// stateLockPatience is how long a write waits for those of other replicas.
	stateLockPatience = 50 * time.Second
)

// errLate is what [Registry.writeIfPrompt] returns in place of doing the work.
var errLate = errors.New("the write waited long for its turn")

// write runs a use case in one transaction. work may run more than once.
func (r *Registry) write(ctx context.Context, actor Actor, work func(tx *txn) error) error {
	return r.writeIfPrompt(ctx, actor, 0, work)
}

// writeIfPrompt is write, unless its turn takes longer than maxWait to come. 0 is no limit.
func (r *Registry) writeIfPrompt(ctx context.Context, actor Actor, maxWait time.Duration, work func(tx *txn) error) error {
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
		if maxWait > 0 && time.Since(asked) > maxWait {
			tx.db.Rollback()
			return errLate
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

// writeValue is write for a use case with a result.
func writeValue[T any](ctx context.Context, r *Registry, actor Actor, work func(tx *txn) (T, error)) (result T, err error) {
	err = r.write(ctx, actor, func(tx *txn) (err error) {
		result, err = work(tx)
		return err
	})
	return result, err
}

// begin starts a transaction and locks the state. The caller has its turn in r.writing.
func (r *Registry) begin(ctx context.Context, actor Actor) (*txn, error) {
	deadline := time.Now().Add(stateLockPatience)
	for {
		db, err := r.db.BeginWrite(ctx)
		if err != nil {
			return nil, fmt.Errorf("begin a transaction: %w", err)
		}
		state, err := r.lockLatest(db)
		if err == nil {
			return &txn{call: call{view: r.view.Load(), r: r, db: db, actor: actor, now: r.Now()}, next: state}, nil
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
func (tx *txn) run(ctx context.Context, work func(tx *txn) error) error {
	defer tx.db.Rollback() // does nothing after a commit
	if err := tx.claimKey(); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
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
func (r *Registry) lockLatest(db *gorm.DB) (store.State, error) {
	state, err := store.LockState(db)
	if err != nil {
		return state, err
	}
	r.advancing.Lock()
	defer r.advancing.Unlock()
	return state, r.catchUp(db, state)
}

// writeAside runs statements that need no lock on the state. SQLite has only one lock,
// so there they queue with the other writes, and do not time out behind a long one.
func (r *Registry) writeAside(ctx context.Context, work func(db *gorm.DB) error) error {
	if r.db.Dialect == database.SQLite {
		r.writing <- struct{}{}
		defer func() { <-r.writing }()
	}
	return work(r.db.WithContext(ctx))
}

// prepare saves the next state, and returns the view at it, less the releases.
func (tx *txn) prepare() (_ *view, err error) {
	if tx.seal != "" {
		return nil, errors.New("a release was made without its audit entry")
	}
	tx.next.Activity++
	if err := store.SaveState(tx.db, tx.next); err != nil {
		return nil, err
	}
	next := *tx.view
	next.state = tx.next
	if tx.next.AccessStamp != tx.state.AccessStamp {
		if err := next.loadAccess(tx.db); err != nil {
			return nil, err
		}
		if err := tx.announceMovedChanges(&next); err != nil {
			return nil, err
		}
	}
	if tx.next.DeliveryStamp != tx.state.DeliveryStamp {
		if next.delivery, err = tx.r.loadDelivery(tx.db); err != nil {
			return nil, err
		}
	}
	return &next, nil
}

// pendingCommit is a write whose commit has been sent. Whoever first learns that it went through
// installs it: the writer, or a request that finds its state in the database.
type pendingCommit struct {
	from, to *view
	releases []Released
}

// commit holds no lock of this replica's while it waits, since the answer may never come.
func (tx *txn) commit(next *view) error {
	r := tx.r
	r.freshness.committing.Store(&pendingCommit{from: tx.view, to: next, releases: tx.releases})
	defer r.freshness.committing.Store(nil)
	if err := tx.db.Commit().Error; err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	r.advancing.Lock()
	defer r.advancing.Unlock()
	r.installPending(tx.next)
	return nil
}

// installPending reports whether the pending commit leads from the view to state, and installs
// it if so. The caller holds r.advancing.
func (r *Registry) installPending(state store.State) bool {
	pending := r.freshness.committing.Load()
	if pending == nil || pending.from != r.view.Load() || pending.to.state != state {
		return false
	}
	r.install(pending.to, pending.releases)
	return true
}

// accessChanged makes every replica load users, teams, tokens and endpoints again.
func (tx *txn) accessChanged() { tx.next.AccessStamp = store.NewStamp() }

// audit records what the actor did. detail must hold no secret.
func (tx *txn) audit(action, subject, detail string) (err error) {
	entry := store.AuditEntry{
		At: database.MillisOf(tx.now), Actor: tx.actor.Name, Address: tx.actor.Address,
		Action: action, Subject: subject, Detail: models.Clip(models.MaskText(detail), models.MaxCommentChars),
	}
	if tx.seal != "" {
		entry.Revision, entry.Seal, tx.seal = tx.next.Revision, tx.seal, ""
	}
	tx.next.Audit, err = store.AppendAudit(tx.db, tx.next.Audit, entry)
	if database.IsDuplicateKey(err) {
		return fmt.Errorf("%w: %w", errAuditAhead, err)
	}
	return err
}
