package state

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

// Call is one use case at work: who asks, what is published, and where to read more.
type Call struct {
	*View
	r     *Replica
	DB    *gorm.DB
	Actor Actor
	Now   time.Time
}

// Read starts a use case that only reads, if the actor may read at all.
func (r *Replica) Read(ctx context.Context, actor Actor) (*Call, error) {
	c := r.CallAs(ctx, actor)
	return c, c.Require(auth.Read, auth.Anywhere)
}

func (r *Replica) CallAs(ctx context.Context, actor Actor) *Call {
	return &Call{View: r.view.Load(), r: r, DB: r.db.WithContext(ctx), Actor: actor, Now: r.Now()}
}

// Tx is a use case that writes. It holds the lock on the state, so its view is the latest,
// and stays so until it commits.
type Tx struct {
	*Call
	*Writer
}

// Writer is what a [Tx] has beyond a [Call].
type Writer struct {
	// Next is the state that the commit will store.
	Next store.State

	call     *Call
	releases []Released
	// seal is that of the release just made, until the next audit entry takes it.
	seal string
}

// AddRelease stores the release with the next revision. The caller must audit it.
func (w *Writer) AddRelease(release *store.Release, edits []models.Edit) error {
	seal, err := store.AddRelease(w.call.DB, release, edits)
	if err != nil {
		return fmt.Errorf("store release %d: %w", release.Revision, err)
	}
	w.releases = []Released{{Release: *release, Edits: edits}}
	w.seal = seal
	return nil
}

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

// ErrLate is what [Replica.writeIfPrompt] returns in place of doing the work.
var ErrLate = errors.New("the write waited long for its turn")

// Write runs a use case in one transaction. work may run more than once.
func (r *Replica) Write(ctx context.Context, actor Actor, work func(tx *Tx) error) error {
	return r.WriteIfPrompt(ctx, actor, 0, work)
}

// WriteIfPrompt is write, unless its turn takes longer than maxWait to come. 0 is no limit.
func (r *Replica) WriteIfPrompt(ctx context.Context, actor Actor, maxWait time.Duration, work func(tx *Tx) error) error {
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

// WriteValue is write for a use case with a result.
func WriteValue[T any](ctx context.Context, r *Replica, actor Actor, work func(tx *Tx) (T, error)) (result T, err error) {
	err = r.Write(ctx, actor, func(tx *Tx) (err error) {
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

// WriteAside runs statements that need no lock on the state. SQLite has only one lock,
// so there they queue with the other writes, and do not time out behind a long one.
func (r *Replica) WriteAside(ctx context.Context, work func(db *gorm.DB) error) error {
	if r.db.Dialect == database.SQLite {
		r.writing <- struct{}{}
		defer func() { <-r.writing }()
	}
	return work(r.db.WithContext(ctx))
}

// prepare saves the next state, and returns the view at it, less the releases.
func (tx *Tx) prepare() (_ *View, err error) {
	if tx.seal != "" {
		return nil, errors.New("a release was made without its audit entry")
	}
	tx.Next.Activity++
	if err := store.SaveState(tx.DB, tx.Next); err != nil {
		return nil, err
	}
	next := *tx.View
	next.State = tx.Next
	if tx.Next.AccessStamp != tx.State.AccessStamp {
		if err := next.loadAccess(tx.DB); err != nil {
			return nil, err
		}
		after := *tx.Call
		after.View = &next
		for _, react := range tx.r.onAccessChange {
			if err := react(tx.Call, &after); err != nil {
				return nil, err
			}
		}
	}
	if tx.Next.DeliveryStamp != tx.State.DeliveryStamp {
		if next.Timetable, err = tx.r.loadTimetable(tx.DB); err != nil {
			return nil, err
		}
	}
	return &next, nil
}

// pendingCommit is a write whose commit has been sent. Whoever first learns that it went through
// installs it: the writer, or a request that finds its state in the database.
type pendingCommit struct {
	from, to *View
	releases []Released
}

// commit holds no lock of this replica's while it waits, since the answer may never come.
func (tx *Tx) commit(next *View) error {
	r := tx.r
	r.freshness.committing.Store(&pendingCommit{from: tx.View, to: next, releases: tx.releases})
	defer r.freshness.committing.Store(nil)
	if err := tx.DB.Commit().Error; err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	r.advancing.Lock()
	defer r.advancing.Unlock()
	r.installPending(tx.Next)
	return nil
}

// installPending reports whether the pending commit leads from the view to state, and installs
// it if so. The caller holds r.advancing.
func (r *Replica) installPending(state store.State) bool {
	pending := r.freshness.committing.Load()
	if pending == nil || pending.from != r.view.Load() || pending.to.State != state {
		return false
	}
	r.install(pending.to, pending.releases)
	return true
}

// AccessChanged makes every replica load users, teams, tokens and endpoints again.
func (w *Writer) AccessChanged() { w.Next.AccessStamp = store.NewStamp() }

func (r *Replica) ReadAsAdmin(ctx context.Context, actor Actor) (*Call, error) {
	c, _ := r.Read(ctx, actor) // managing includes reading
	return c, c.Require(auth.Manage, auth.Everywhere)
}

// Audit records what the actor did. detail must hold no secret.
func (w *Writer) Audit(action, subject, detail string) (err error) {
	entry := store.AuditEntry{
		At: database.MillisOf(w.call.Now), Actor: w.call.Actor.Name, Address: w.call.Actor.Address,
		Action: action, Subject: subject, Detail: models.Clip(models.MaskText(detail), models.MaxCommentChars),
	}
	if w.seal != "" {
		entry.Revision, entry.Seal, w.seal = w.Next.Revision, w.seal, ""
	}
	w.Next.Audit, err = store.AppendAudit(w.call.DB, w.Next.Audit, entry)
	if database.IsDuplicateKey(err) {
		return fmt.Errorf("%w: %w", errAuditAhead, err)
	}
	return err
}
