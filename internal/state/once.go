package state

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

const (
	// keyLifetime is how long a request's key is remembered.
	keyLifetime = 24 * time.Hour
	// keySweepInterval is how often older ones are deleted.
	keySweepInterval = 10 * time.Minute
	// answerPatience is how long a repeat waits for the answer, which is stored just after the commit.
	answerPatience = 10 * time.Second
	// maxAnswerBytes fits in MySQL 5.7's default packet of 4 MiB, even with every byte escaped.
	maxAnswerBytes = 1 << 20
)

// Answer is what a request was told.
type Answer = store.Answer

// claim marks a key as taken by a request. It is stored by the transaction that does the
// work, so the two are saved together or not at all.
type claim struct {
	store.Request
	// written is set once a transaction has added it, whether or not that committed.
	written bool
}

// errRepeated stops a write whose key was taken while it waited for the lock.
var errRepeated = errors.New("another request holds this key")

// Once calls run and returns nil, unless the actor has already had a request with this
// key take effect, on any replica: then it returns that one's answer. run must give its
// use case the actor that it is given. A request that changes nothing leaves the key free.
func (r *Replica) Once(
	ctx context.Context, actor Actor, key, fingerprint string, run func(Actor) (Answer, error),
) (*Answer, error) {
	if actor.stale {
		return nil, ErrUnreachable()
	}
	request := store.Request{ID: auth.Hash(actor.Name + " " + key), Fingerprint: fingerprint, Attempt: store.NewStamp()}
	mine := &claim{Request: request}
	if first, err := r.firstAnswer(ctx, mine); first != nil || err != nil {
		return first, err
	}
	actor.claim = mine
	answer, err := run(actor)
	if errors.Is(err, errRepeated) {
		if first, err := r.firstAnswer(ctx, mine); first != nil || err != nil {
			return first, err
		}
		return nil, errAnswerLost() // the key expired just now
	}
	if err != nil || len(answer.Body) > maxAnswerBytes {
		answer = Answer{}
	}
	if mine.written {
		r.keepAnswer(context.WithoutCancel(ctx), mine, answer)
	}
	return nil, err
}

func errAnswerLost() error {
	return models.Refuse(models.Conflicting,
		"a request with this Idempotency-Key has taken effect, but its answer was not kept; look at the result before you send it with a new key")
}

// firstAnswer returns what the first request with the key was told, or nil if the key is free.
func (r *Replica) firstAnswer(ctx context.Context, mine *claim) (*Answer, error) {
	deadline := time.Now().Add(answerPatience)
	for {
		first, err := store.FindRequest(r.db.WithContext(ctx), mine.ID, r.oldestKey())
		switch {
		case err != nil || first == nil:
			return nil, err
		case first.Fingerprint != mine.Fingerprint:
			return nil, models.RefuseField("Idempotency-Key",
				"this Idempotency-Key was used for a different request; give each request its own")
		case first.Status != 0:
			return &first.Answer, nil
		case first.Ended || time.Now().After(deadline):
			return nil, errAnswerLost()
		}
		time.Sleep(pollInterval) // the next query notices if ctx has ended
	}
}

func (r *Replica) oldestKey() database.Millis { return database.MillisOf(r.Now().Add(-keyLifetime)) }

// claimKey takes the actor's key, if there is one. It runs under the state's lock and before the use case,
// so that a repeat is never refused for what the first request did.
func (tx *Tx) claimKey() error {
	mine := tx.Actor.claim
	if mine == nil {
		return nil
	}
	holder, err := store.FindRequest(tx.DB, mine.ID, tx.r.oldestKey())
	switch {
	case err != nil:
		return err
	case holder == nil:
		mine.written = true
		mine.CreatedAt = database.MillisOf(tx.Now)
		return store.AddRequest(tx.DB, mine.Request)
	case holder.Attempt != mine.Attempt:
		return errRepeated
	}
	return nil // a use case of several transactions
}

// keepAnswer only logs a failure: the work is done, and the caller has its answer.
func (r *Replica) keepAnswer(ctx context.Context, mine *claim, answer Answer) {
	err := r.WriteAside(ctx, func(db *gorm.DB) error { return store.EndRequest(db, mine.Request, answer) })
	if err != nil {
		r.log.ErrorContext(ctx, "cannot store the answer to a request with an Idempotency-Key", "error", err)
	}
}

func (r *Replica) sweepKeys(ctx context.Context) error {
	return r.WriteAside(ctx, func(db *gorm.DB) error { return store.DeleteRequestsBefore(db, r.oldestKey()) })
}
