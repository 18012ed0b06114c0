package registry

import (
	"context"

	"github.com/featreg/featreg/internal/state"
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

func (r *Registry) read(ctx context.Context, actor state.Actor) (*call, error) {
	c, err := r.replica.Read(ctx, actor)
	return &call{Call: c, r: r}, err
}

func (r *Registry) callAs(ctx context.Context, actor state.Actor) *call {
	return &call{Call: r.replica.CallAs(ctx, actor), r: r}
}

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
