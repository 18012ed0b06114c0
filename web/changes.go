package web

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
	service "github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
)

// activityWait is well under the 60 seconds after which nginx, by default, gives up on an answer.
const activityWait = 25 * time.Second

func (s *server) changeRoutes() {
	s.get(paths.Changes, s.changes)
	s.get(paths.Activity, s.awaitActivity)

	const change = paths.Changes + "/:id"
	s.get(change, s.changeTab(paths.ConversationTab, conversationTab))
	s.get(change+string(paths.DiffTab), s.changeTab(paths.DiffTab, s.diffTab))
	s.get(change+string(paths.ChecksTab), s.changeTab(paths.ChecksTab, checksTab))
	s.get(change+string(paths.ImpactTab), s.changeTab(paths.ImpactTab, s.impactTab))
	s.get(change+string(paths.ConflictsTab), s.changeTab(paths.ConflictsTab, conflictsTab))

	s.get(change+"/edit", s.wordingForm)
	s.post(change+"/edit", auth.Propose, s.reword)
	s.post(change+"/review", auth.Propose, s.changeAction(s.reviewChange))
	s.post(change+"/submit", auth.Propose, s.changeAction(s.submitChange))
	s.post(change+"/withdraw", auth.Read, s.changeAction(s.withdrawChange))
	s.post(change+"/publish", auth.Propose, s.changeAction(s.publishChange))
	s.post(change+"/rebase", auth.Propose, s.changeAction(s.rebaseChange))
	s.post(change+"/drop", auth.Propose, s.changeAction(s.dropFromChange))
}

func (s *server) changes(r *request) error {
	list := changes.List{Activity: s.Replica.Activity()}
	awaiting, err := s.Registry.AwaitingReview(r.ctx, r.actor, r.window())
	if err != nil {
		return err
	}
	list.ToReview = awaiting.Total
	if list.Teams, err = s.teamNames(r); err != nil {
		return err
	}
	filter := state.ChangeFilter{
		Author: asHandle(r.QueryParam("author")), Team: asHandle(r.QueryParam("team")), Text: strings.TrimSpace(r.QueryParam("q")),
	}
	switch status := cmp.Or(r.QueryParam("status"), changes.ShowOpen); status {
	case changes.ShowToReview:
		list.Page = awaiting
		return r.render(changes.ListPage(&list))
	case changes.ShowOpen:
		filter.Statuses = models.OpenStatuses()
	case changes.ShowAll:
	default:
		filter.Statuses = []models.Status{models.Status(status)}
	}
	if list.Page, err = s.Registry.Changes(r.ctx, r.actor, filter, r.window()); err != nil {
		return err
	}
	return r.render(changes.ListPage(&list))
}

// asHandle spells a typed name as it is stored. What is no name stays as it is, and so matches nothing.
func asHandle(name string) string {
	if handle, ok := models.Handle(name); ok {
		return handle
	}
	return strings.TrimSpace(name)
}

// awaitActivity is the long poll behind live pages: 200 once anything was written, or 204.
func (s *server) awaitActivity(r *request) error {
	seen, err := r.number("after")
	if err != nil {
		return err
	}
	ctx, stop := service.UntilShutdown(r.ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, activityWait)
	defer cancel()
	moved, err := s.Replica.AwaitActivity(ctx, r.actor, seen)
	if err != nil {
		return err
	}
	r.Response().Header().Set("Cache-Control", "no-store")
	if moved {
		return r.NoContent(http.StatusOK)
	}
	return r.NoContent(http.StatusNoContent)
}
