// Package demo fills a throwaway registry with a ride-hailing company's features and a
// few months of their history. Everything goes through the use cases that people use.
package demo

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// The people whom a visitor can be. Each holds that role in all teams.
const (
	Owner    = "owner"
	Reviewer = "reviewer"
	Admin    = "admin"
)

// pipeline is the service account that stands for a team's automation.
const pipeline = "pipeline"

// Story is the demo's past, with the clock that dates it.
type Story struct {
	ago atomic.Int64 // a time.Duration
}

// New returns a story that has not been played yet.
func New() *Story { return &Story{} }

// Now is the registry's clock: in the past while the story plays, and the real time after it.
func (s *Story) Now() time.Time { return time.Now().Add(-time.Duration(s.ago.Load())) }

// Play loads an empty registry, and acts the story out on it.
func (s *Story) Play(ctx context.Context, all *services.Set) error {
	defer s.ago.Store(0)
	plot := episodes()
	s.ago.Store(int64(plot[0].ago + time.Hour))
	if err := all.Load(ctx); err != nil {
		return err
	}
	if err := hire(ctx, all); err != nil {
		return err
	}
	for _, episode := range plot {
		s.ago.Store(int64(episode.ago))
		if err := episode.play(ctx, all, func(d time.Duration) { s.ago.Add(-int64(d)) }); err != nil {
			return err
		}
	}
	return nil
}

func hire(ctx context.Context, all *services.Set) error {
	for _, user := range []models.NewUser{
		{Name: Owner, DisplayName: "Feature owner", Roles: []models.Grant{"owner"}},
		{Name: Reviewer, DisplayName: "Reviewer", Roles: []models.Grant{"reviewer"}},
		{Name: Admin, DisplayName: "Admin", Roles: []models.Grant{"admin"}},
		{Name: pipeline, DisplayName: "Nightly pipeline", Service: true, Roles: []models.Grant{"owner@feed", "owner@risk"}},
	} {
		if _, err := all.Accounts.AddUser(ctx, state.Operator(), user); err != nil {
			return err
		}
	}
	for _, team := range []models.Team{
		{Name: "feed", Description: "Home feed ranking 首页推荐"},
		{Name: "rides", Description: "Ride matching and pricing 出行"},
		{Name: "ads", Description: "Advertising 广告"},
		{Name: "risk", Description: "Risk control 风控"},
	} {
		team.Policy = models.DefaultPolicy()
		if _, err := all.Accounts.SaveTeam(ctx, state.As(Admin), team); err != nil {
			return err
		}
	}
	return nil
}
