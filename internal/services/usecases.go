package services

import (
	"context"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// UseCases is what the pages and REST may call. Unlike a [Set], it has no way to an item's secrets
// or to the database, and a test holds it to that.
type UseCases struct {
	Replica  Replica
	Registry *registry.Registry
	Browse   *browse.Service
	Accounts *accounts.Service
	Fleet    *fleet.Service
	Health   *health.Service
	Notify   *notify.Service
}

// Replica is the part of [state.Replica] that the pages and REST need.
type Replica interface {
	Now() time.Time
	Identity() string
	Assumptions() models.Assumptions
	Schema() *models.Schema
	HeldSince() time.Time

	Authorize(actor state.Actor, action auth.Action, scope auth.Scope) error
	Activity() int64
	AwaitActivity(ctx context.Context, actor state.Actor, seen int64) (moved bool, err error)
	Once(
		ctx context.Context, actor state.Actor, key, fingerprint string, run func(state.Actor) (state.Answer, error),
	) (*state.Answer, error)
}

// UseCases returns what the pages and REST may call.
func (s *Set) UseCases() UseCases {
	return UseCases{
		Replica:  s.Replica,
		Registry: s.Registry,
		Browse:   s.Browse,
		Accounts: s.Accounts,
		Fleet:    s.Fleet,
		Health:   s.Health,
		Notify:   s.Notify,
	}
}
