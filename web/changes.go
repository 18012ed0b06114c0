package web

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/featreg/featreg/auth"
	service "github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

// activityWait is well under the 60 seconds after which nginx, by default, gives up on an answer.
const activityWait = 25 * time.Second

func (s *server) changeRoutes() {
	s.get(views.ChangesURL, s.changes)
	s.get(views.ActivityURL, s.awaitActivity)

	const change = views.ChangesURL + "/:id"
	s.get(change, s.changeTab(views.ConversationTab, conversationTab))
	s.get(change+string(views.DiffTab), s.changeTab(views.DiffTab, s.diffTab))
	s.get(change+string(views.ChecksTab), s.changeTab(views.ChecksTab, checksTab))
	s.get(change+string(views.ImpactTab), s.changeTab(views.ImpactTab, s.impactTab))
	s.get(change+string(views.ConflictsTab), s.changeTab(views.ConflictsTab, conflictsTab))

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
	list := views.ChangeList{Activity: s.Replica.Activity()}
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
	switch status := cmp.Or(r.QueryParam("status"), views.ShowOpen); status {
	case views.ShowToReview:
		list.Page = awaiting
		return r.render(views.ChangesPage(&list))
	case views.ShowOpen:
		filter.Statuses = models.OpenStatuses()
	case views.ShowAll:
	default:
		filter.Statuses = []models.Status{models.Status(status)}
	}
	if list.Page, err = s.Registry.Changes(r.ctx, r.actor, filter, r.window()); err != nil {
		return err
	}
	return r.render(views.ChangesPage(&list))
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
