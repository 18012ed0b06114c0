package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
)

func (s *server) changeRoutes() {
	s.get(paths.Changes, s.changes)
	s.get(paths.Activity, s.awaitActivity)

	const change = paths.Changes + "/:id"
	s.get(change, s.changeTab(paths.ConversationTab, conversationTab))
	s.get(change+string(paths.DiffTab), s.changeTab(paths.DiffTab, s.diffTab))
	s.get(change+string(paths.ChecksTab), s.changeTab(paths.ChecksTab, checksTab))
	s.get(change+string(paths.ImpactTab), s.changeTab(paths.ImpactTab, s.impactTab))
	s.get(change+string(paths.ReplayTab), s.changeTab(paths.ReplayTab, s.replayTab))
	s.get(change+string(paths.ConsumersTab), s.changeTab(paths.ConsumersTab, consumersTab))
	s.get(change+string(paths.ConflictsTab), s.changeTab(paths.ConflictsTab, conflictsTab))

	s.get(change+"/edit", s.wordingForm)
	s.post(change+"/edit", auth.Propose, s.reword)
	s.post(change+"/review", auth.Propose, s.changeAction(s.reviewChange))
	s.post(change+"/replay", auth.Propose, s.changeAction(s.replayAgain))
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
	list.Teams, err = s.teamNames(r)
	if err != nil {
		return err
	}
	if r.QueryParam("status") == changes.ShowToReview {
		list.Page = awaiting
		return r.render(changes.ListPage(&list))
	}
	list.Page, err = s.Registry.Changes(r.ctx, r.actor, r.changeFilter(), r.window())
	if err != nil {
		return err
	}
	return r.render(changes.ListPage(&list))
}

func (r *request) changeFilter() state.ChangeFilter {
	filter := state.ChangeFilter{
		Author: asHandle(r.QueryParam("author")),
		Team:   asHandle(r.QueryParam("team")),
		Text:   r.trimmedQuery("q"),
	}
	switch status := r.QueryParam("status"); status {
	case "", changes.ShowOpen:
		filter.Statuses = models.OpenStatuses()
	case changes.ShowAll:
		filter.Statuses = nil
	default:
		filter.Statuses = []models.Status{models.Status(status)}
	}
	return filter
}
