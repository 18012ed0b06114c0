// Package demo fills a throwaway registry with a ride-hailing company's features and a
// few months of their history. Everything goes through the use cases that people use.
package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/internal/accounts"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/internal/replay"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// The people whom a visitor can be. Each holds that role in all teams.
const (
	Owner    = "owner"
	Reviewer = "reviewer"
	Admin    = "admin"
)

// The service accounts.
const (
	// pipelineAccount stands for a team's automation.
	pipelineAccount = "pipeline"
	// fleetAccount is the one that all routers share.
	fleetAccount = "routers"
)

// Story acts the demo's past out on the services of an empty registry.
type Story struct {
	// Clock must be the one that the services read.
	Clock    *Clock
	Accounts *accounts.Service
	Registry *registry.Registry
	Browse   *browse.Service
	Replay   *replay.Service

	// HastyMove is the change that a replay stops. Play sets it.
	HastyMove int64
}

// Play fills the registry, and leaves the clock at the real time.
func (s *Story) Play(ctx context.Context) error {
	if err := s.addUsers(ctx); err != nil {
		return err
	}
	if err := s.addTeams(ctx); err != nil {
		return err
	}
	for _, episode := range episodes() {
		s.Clock.setBack(episode.ago)
		if err := s.playEpisode(ctx, episode); err != nil {
			return fmt.Errorf("play the change of %v ago: %w", episode.ago, err)
		}
	}
	if err := s.inventUsage(ctx); err != nil {
		return fmt.Errorf("invent usage: %w", err)
	}
	s.Clock.setBack(0)
	if err := s.approveDoomedChange(ctx); err != nil {
		return fmt.Errorf("leave a change for a canary: %w", err)
	}
	if err := s.approveHastyMove(ctx); err != nil {
		return fmt.Errorf("leave a change for a replay: %w", err)
	}
	return nil
}

func (s *Story) addUsers(ctx context.Context) error {
	pipelineRoles := []models.Grant{"owner@feed", "owner@risk"}
	users := []models.NewUser{
		{Name: Owner, DisplayName: "Feature owner", Roles: []models.Grant{"owner"}},
		{Name: Reviewer, DisplayName: "Reviewer", Roles: []models.Grant{"reviewer"}},
		{Name: Admin, DisplayName: "Admin", Roles: []models.Grant{"admin"}},
		{Name: pipelineAccount, DisplayName: "Nightly pipeline", Service: true, Roles: pipelineRoles},
		{Name: fleetAccount, DisplayName: "Feature routers", Service: true, Roles: []models.Grant{"router"}},
	}
	for _, user := range users {
		if _, err := s.Accounts.AddUser(ctx, state.Operator(), user); err != nil {
			return fmt.Errorf("add the user %s: %w", user.Name, err)
		}
	}
	return nil
}

func (s *Story) addTeams(ctx context.Context) error {
	teams := []models.Team{
		{Name: "feed", Description: "Home feed ranking 首页推荐"},
		{Name: "rides", Description: "Ride matching and pricing 出行"},
		{Name: "ads", Description: "Advertising 广告"},
		{Name: "risk", Description: "Risk control 风控"},
	}
	for _, team := range teams {
		team.Policy = models.DefaultPolicy()
		if _, err := s.Accounts.SaveTeam(ctx, state.As(Admin), team); err != nil {
			return fmt.Errorf("add the team %s: %w", team.Name, err)
		}
	}
	return nil
}

func (s *Story) playEpisode(ctx context.Context, e episode) error {
	change, err := s.openChange(ctx, e)
	if err != nil {
		return err
	}
	if e.outcome == models.InReview {
		return nil
	}
	s.Clock.advance(40 * time.Minute)
	review := models.Review{Version: change.Version, Comment: e.verdict}
	if e.outcome == models.Rejected {
		_, err := s.Registry.Reject(ctx, state.As(Reviewer), change.ID, review)
		return err
	}
	if _, err := s.Registry.Approve(ctx, state.As(Reviewer), change.ID, review); err != nil {
		return err
	}
	s.Clock.advance(10 * time.Minute)
	_, err = s.Registry.Publish(ctx, state.As(e.author), change.ID, models.Publication{})
	return err
}

func (s *Story) openChange(ctx context.Context, e episode) (*models.ChangeDetail, error) {
	if e.reverts != 0 {
		return s.Registry.Revert(ctx, state.As(e.author), e.reverts)
	}
	ops, err := readOps(e.file)
	if err != nil {
		return nil, err
	}
	return s.Registry.Propose(ctx, state.As(e.author), models.Proposal{Title: e.title, Description: e.reason, Ops: ops})
}

// approveDoomedChange leaves an approved change that routers will refuse, so that a visitor can see a canary catch it.
func (s *Story) approveDoomedChange(ctx context.Context) error {
	change, err := s.openChange(ctx, episode{
		author: Owner,
		file:   "traffic",
		title:  "Read congestion from the live traffic cluster",
		reason: "Nobody has deployed this cluster's client file, and nobody asks for pickup points yet, " +
			"so a replay cannot tell. " +
			"Start a canary on tier=canary, and see its routers refuse it before it reaches the tables.",
	})
	if err != nil {
		return err
	}
	_, err = s.Registry.Approve(ctx, state.As(Reviewer), change.ID, models.Review{Version: change.Version})
	return err
}
