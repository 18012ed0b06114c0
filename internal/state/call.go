package state

import (
	"context"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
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

// ReadAsAdmin is Read for what only an admin of all teams may see.
func (r *Replica) ReadAsAdmin(ctx context.Context, actor Actor) (*Call, error) {
	c := r.CallAs(ctx, actor)
	return c, c.Require(auth.Manage, auth.Everywhere)
}

// CallAs is Read without the check, for timed work and for use cases with a rule of their own.
func (r *Replica) CallAs(ctx context.Context, actor Actor) *Call {
	return &Call{View: r.view.Load(), r: r, DB: r.db.WithContext(ctx), Actor: actor, Now: r.Now()}
}
