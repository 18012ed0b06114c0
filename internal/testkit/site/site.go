// Package site builds a running registry for tests, with an account for each role and
// shortcuts for getting a change published.
package site

import (
	"context"
	"encoding/json"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/models"
)

// Site is a loaded, running registry. Each account is named after its role, which it
// holds in all teams.
type Site struct {
	*registry.Registry
	DB *testkit.Database

	Viewer, Owner, Reviewer, Admin, Router registry.Actor

	t testing.TB
}

// New starts a registry on an empty SQLite database.
func New(t testing.TB) *Site { return On(t, testkit.SQLite(t), registry.Config{}) }

// Legacy starts a registry on the sample of hand-edited tables, and also returns the
// schema that holds t_feature_register.
func Legacy(t testing.TB) (s *Site, registerSchema string) {
	db, registerSchema := testkit.Legacy(t)
	return On(t, db, registry.Config{RegisterSchema: registerSchema}), registerSchema
}

// On starts a registry on a database. Call it twice for two replicas.
func On(t testing.TB, db *testkit.Database, config registry.Config) *Site {
	t.Helper()
	config.DatabaseURL = db.URL
	reg, err := registry.Open(t.Context(), config)
	Check(t, err)
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	t.Cleanup(func() {
		stop()
		running.Wait()
		Check(t, reg.Close())
	})
	Check(t, reg.Load(ctx))
	running.Go(func() { reg.Run(ctx) })

	s := &Site{Registry: reg, DB: db, t: t}
	s.Viewer, s.Owner, s.Reviewer = s.Person("viewer", "viewer"), s.Person("owner", "owner"), s.Person("reviewer", "reviewer")
	s.Admin, s.Router = s.Person("admin", "admin"), s.Service("router", "router")
	return s
}

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Person adds a person without a password, unless the name is taken.
func (s *Site) Person(name string, roles ...models.Grant) registry.Actor {
	s.t.Helper()
	return s.add(models.NewUser{Name: name, Roles: roles})
}

// Service adds a service account, unless the name is taken.
func (s *Site) Service(name string, roles ...models.Grant) registry.Actor {
	s.t.Helper()
	return s.add(models.NewUser{Name: name, Roles: roles, Service: true})
}

func (s *Site) add(user models.NewUser) registry.Actor {
	s.t.Helper()
	if _, err := s.AddUser(s.t.Context(), registry.Operator(), user); models.CodeOf(err) != models.Conflicting {
		Check(s.t, err)
	}
	return registry.As(user.Name)
}

// Token returns the secret of a new API token.
func (s *Site) Token(actor registry.Actor) string {
	s.t.Helper()
	token, err := s.AddToken(s.t.Context(), registry.Operator(), models.NewToken{User: actor.Name})
	Check(s.t, err)
	return token.Secret
}

// Proposed opens a change as the owner.
func (s *Site) Proposed(ops ...models.Op) *models.ChangeDetail {
	s.t.Helper()
	change, err := s.Propose(s.t.Context(), s.Owner, models.Proposal{Title: "A change", Ops: ops})
	Check(s.t, err)
	return change
}

// Approved has the reviewer approve a change.
func (s *Site) Approved(change *models.ChangeDetail) *models.ChangeDetail {
	s.t.Helper()
	change, err := s.Approve(s.t.Context(), s.Reviewer, change.ID, models.Review{Version: change.Version})
	Check(s.t, err)
	return change
}

// Shipped has the reviewer approve a change, and the owner publish it.
func (s *Site) Shipped(change *models.ChangeDetail) models.Release {
	s.t.Helper()
	release, err := s.Publish(s.t.Context(), s.Owner, s.Approved(change).ID, models.Publication{})
	Check(s.t, err)
	return release
}

// Published takes operations all the way.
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
