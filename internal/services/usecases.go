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
	Replica   Replica
	Registry  *registry.Registry
	Organiser *registry.Organiser
	Browse    *browse.Service
	Accounts  *accounts.Service
	Fleet     Fleet
	Health    *health.Service
	Notify    *notify.Service
	Replay    Replay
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

// Fleet is the part of [fleet.Service] that the pages and REST need. A router's report goes through the registry.
type Fleet interface {
	AwaitUptake(
		ctx context.Context, actor state.Actor, revision int64, stop <-chan struct{},
	) (uptake models.Uptake, err error)
	AwaitVersion(
		ctx context.Context, actor state.Actor, seen fleet.Version, stop <-chan struct{},
	) (version fleet.Version, err error)
	Fleet(
		ctx context.Context, actor state.Actor, filter models.RouterFilter, w state.Window,
	) (models.Fleet, error)
	ForgetRouter(ctx context.Context, actor state.Actor, name string) error
	Nodes(ctx context.Context, actor state.Actor) ([]models.Node, error)
	ReportNode(ctx context.Context, actor state.Actor, status models.NodeStatus) error
	Uptake(ctx context.Context, actor state.Actor, revision int64) (models.Uptake, error)
	Version(ctx context.Context, actor state.Actor) (fleet.Version, error)
}

// Replay is the part of [replay.Service] that the pages and REST need. Accepting goes through the registry.
// Like the feed, a lease has secrets, and is for the router role alone.
type Replay interface {
	Verdict(ctx context.Context, actor state.Actor, id int64, w state.Window) (*models.Replay, error)
	Glance(ctx context.Context, actor state.Actor, id int64, w state.Window) (*models.Replay, error)
	AwaitVerdict(
		ctx context.Context, actor state.Actor, id int64, w state.Window, stop <-chan struct{},
	) (*models.Replay, error)
	Repeat(ctx context.Context, actor state.Actor, id int64) error

	AwaitWork(ctx context.Context, actor state.Actor, router string, stop <-chan struct{}) (models.ReplayNotice, error)
	Lease(ctx context.Context, actor state.Actor, offer models.ReplayOffer) (*models.ReplayWork, error)
	Report(ctx context.Context, actor state.Actor, report models.ReplayReport) error
}

// UseCases returns what the pages and REST may call.
func (s *Set) UseCases() UseCases {
	return UseCases{
		Replica:   s.Replica,
		Registry:  s.Registry,
		Organiser: registry.NewOrganiser(s.Registry),
		Browse:    s.Browse,
		Accounts:  s.Accounts,
		Fleet:     s.Fleet,
		Health:    s.Health,
		Notify:    s.Notify,
		Replay:    s.Replay,
	}
}
