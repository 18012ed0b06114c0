package registry

import (
	"context"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// call is a [state.Call] to which this package adds its rules, such as the may… functions.
type call struct {
	*state.Call
	r *Registry
}

// txn is a call that writes.
type txn struct {
	*call
	*state.Writer
}

// read starts a use case that only reads, if the actor may read at all.
func (r *Registry) read(ctx context.Context, actor state.Actor) (*call, error) {
	c, err := r.replica.Read(ctx, actor)
	return &call{Call: c, r: r}, err
}

// callAs is read for a caller that authorises the actor itself.
func (r *Registry) callAs(ctx context.Context, actor state.Actor) *call {
	return &call{Call: r.replica.CallAs(ctx, actor), r: r}
}

// write runs a use case in one transaction, under the lock that orders all writes. work may run more than once.
func (r *Registry) write(ctx context.Context, actor state.Actor, work func(tx *txn) error) error {
	return r.replica.Write(ctx, actor, func(tx *state.Tx) error { return work(txnOf(r, tx)) })
}

// writeValue is write for a use case with a result.
func writeValue[T any](ctx context.Context, r *Registry, actor state.Actor, work func(tx *txn) (T, error)) (T, error) {
	return state.WriteValue(ctx, r.replica, actor, func(tx *state.Tx) (T, error) { return work(txnOf(r, tx)) })
}

func txnOf(r *Registry, tx *state.Tx) *txn {
	return &txn{call: &call{Call: tx.Call, r: r}, Writer: tx.Writer}
}

// writeChange runs a use case that gives a change new content, and returns how the change then stands.
func (r *Registry) writeChange(
	ctx context.Context, actor state.Actor, work func(tx *txn) (*assessment, error),
) (*models.ChangeDetail, error) {
	if err := r.adopter.syncColumnsFor(ctx, actor, auth.Propose); err != nil {
		return nil, err
	}
	assessed, err := writeValue(ctx, r, actor, work)
	if err != nil {
		return nil, err
	}
	return assessed.finish(ctx), nil
}
