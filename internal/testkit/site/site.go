// Package site builds a running registry for tests, with an account for each role and
// shortcuts for getting a change published.
package site

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// These give the services names by which one struct can embed them all.
type (
	browseService   = browse.Service
	accountsService = accounts.Service
	fleetService    = fleet.Service
	healthService   = health.Service
	notifyService   = notify.Service
)

// Site is a loaded, running registry. Each account is named after its role, which it
// holds in all teams.
type Site struct {
	// Each use case can be called on the site itself, whichever service has it.
	*state.Replica
	*registry.Registry
	*browseService
	*accountsService
	*fleetService
	*healthService
	*notifyService

	Services *services.Set
	DB       *testkit.Database

	Viewer, Owner, Reviewer, Admin, Router state.Actor

	t testing.TB
}

// New starts a registry on an empty SQLite database.
func New(t testing.TB) *Site { return On(t, testkit.SQLite(t), services.Config{}) }

// Legacy starts a registry on the sample of hand-edited tables, and also returns the
// schema that holds t_feature_register.
func Legacy(t testing.TB) (s *Site, registerSchema string) {
	db, registerSchema := testkit.Legacy(t)
	return On(t, db, services.Config{RegisterSchema: registerSchema}), registerSchema
}

// On starts a registry on a database. Call it twice for two replicas.
func On(t testing.TB, db *testkit.Database, config services.Config) *Site {
	t.Helper()
	config.DatabaseURL = db.URL
	all, err := services.Open(t.Context(), config)
	assert.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	t.Cleanup(func() {
		stop()
		running.Wait()
		assert.NoError(t, all.Close())
	})
	assert.NoError(t, all.Load(ctx))
	running.Go(func() { all.Run(ctx) })

	s := &Site{
		Replica:         all.Replica,
		Registry:        all.Registry,
		browseService:   all.Browse,
		accountsService: all.Accounts,
		fleetService:    all.Fleet,
		healthService:   all.Health,
		notifyService:   all.Notify,
		Services:        all,
		DB:              db,
		t:               t,
	}
	s.Viewer = s.Person("viewer", "viewer")
	s.Owner = s.Person("owner", "owner")
	s.Reviewer = s.Person("reviewer", "reviewer")
	s.Admin = s.Person("admin", "admin")
	s.Router = s.Service("router", "router")
	return s
}

// Person adds a person without a password, unless the name is taken.
func (s *Site) Person(name string, roles ...models.Grant) state.Actor {
	s.t.Helper()
	return s.add(models.NewUser{Name: name, Roles: roles})
}

// Service adds a service account, unless the name is taken.
func (s *Site) Service(name string, roles ...models.Grant) state.Actor {
	s.t.Helper()
	return s.add(models.NewUser{Name: name, Roles: roles, Service: true})
}

func (s *Site) add(user models.NewUser) state.Actor {
	s.t.Helper()
	if _, err := s.AddUser(s.t.Context(), state.Operator(), user); models.CodeOf(err) != models.Conflicting {
		assert.NoError(s.t, err)
	}
	return state.As(user.Name)
}

// Token returns the secret of a new API token.
func (s *Site) Token(actor state.Actor) string {
	s.t.Helper()
	token, err := s.AddToken(s.t.Context(), state.Operator(), models.NewToken{User: actor.Name})
	assert.NoError(s.t, err)
	return token.Secret
}

// Proposed opens a change as the owner.
func (s *Site) Proposed(ops ...models.Op) *models.ChangeDetail {
	s.t.Helper()
	change, err := s.Propose(s.t.Context(), s.Owner, models.Proposal{Title: "A change", Ops: ops})
	assert.NoError(s.t, err)
	return change
}

// Approved has the reviewer approve a change.
func (s *Site) Approved(change *models.ChangeDetail) *models.ChangeDetail {
	s.t.Helper()
	change, err := s.Approve(s.t.Context(), s.Reviewer, change.ID, models.Review{Version: change.Version})
	assert.NoError(s.t, err)
	return change
}

// Shipped has the reviewer approve a change, and the owner publish it.
func (s *Site) Shipped(change *models.ChangeDetail) models.Release {
	s.t.Helper()
	release, err := s.Publish(s.t.Context(), s.Owner, s.Approved(change).ID, models.Publication{})
	assert.NoError(s.t, err)
	return release
}

// Published proposes operations as a change, and has it approved and published.
func (s *Site) Published(ops ...models.Op) models.Release {
	s.t.Helper()
	return s.Shipped(s.Proposed(ops...))
}

// Put returns an operation whose value is given as JSON. It panics if that is not an object.
func Put(kind models.Kind, id int64, value string) models.Op {
	var fields models.Object
	if err := json.Unmarshal([]byte(value), &fields); err != nil {
		panic(err)
	}
	return models.PutOp(models.Ref{Kind: kind, ID: id}, fields)
}

// Delete returns an operation that deletes an item.
func Delete(kind models.Kind, id int64) models.Op {
	return models.DeleteOp(models.Ref{Kind: kind, ID: id})
}
