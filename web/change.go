package web

import (
	"cmp"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
	"github.com/featreg/featreg/views/edits"
	"github.com/featreg/featreg/views/reads"
)

// tabPage makes the page of one tab of a change.
type tabPage func(*request, *changes.Change) (templ.Component, error)

// changeTab answers with one part of a change's page.
func (s *server) changeTab(tab paths.Tab, show tabPage) handler {
	return func(r *request) error {
		view, err := s.changeView(r)
		if err != nil {
			return err
		}
		view.Tab = tab
		r.showAt(view.WithRead(r.frame.URL.RequestURI())) // so that its pagers and filters pass that on
		page, err := show(r, view)
		if err != nil {
			return err
		}
		return r.render(page)
	}
}

func (s *server) changeInPath(r *request) (*models.ChangeDetail, error) {
	id, err := r.id("id")
	if err != nil {
		return nil, err
	}
	return s.Registry.Change(r.ctx, r.actor, id)
}

// changeView loads what every tab of a change shows.
func (s *server) changeView(r *request) (*changes.Change, error) {
	// Read first, so that the page notices any write that comes while the rest is loaded.
	activity := s.Replica.Activity()
	seen, err := r.number(changes.ReadParam)
	if err != nil {
		return nil, err
	}
	change, err := s.changeInPath(r)
	if err != nil {
		return nil, err
	}
	r.nameColumnsWith(change.Edits)
	before, err := r.number("before")
	if err != nil {
		return nil, err
	}
	timeline, err := s.Browse.Timeline(r.ctx, r.actor, change.ID, before)
	if err != nil {
		return nil, err
	}
	reviewers, err := s.Browse.Reviewers(r.ctx, r.actor, change)
	if err != nil {
		return nil, err
	}
	replay, err := s.replayForPanel(r, change.ID)
	if err != nil {
		return nil, err
	}
	view := &changes.Change{
		ChangeDetail: change,
		Activity:     activity,
		Seen:         cmp.Or(int(seen), change.Version),
		Before:       before,
		Timeline:     timeline,
		Reviewers:    reviewers,
		Replay:       replay,
		IsUpdate:     r.isFragment(),
	}
	if change.Status == models.Published {
		release, err := s.Browse.ReleaseSummary(r.ctx, r.actor, change.Revision)
		if err != nil {
			return nil, err
		}
		view.Release = &release
		view.CanSignOff = s.Registry.MaySignOff(r.ctx, r.actor, release) == nil
	}
	if err := s.addRolloutPanels(r, view); err != nil {
		return nil, err
	}
	evidence, err := s.Registry.Evidence(r.ctx, r.actor, change.ID)
	if err != nil {
		return nil, err
	}
	view.Panels = append(view.Panels, changes.EvidencePanel(view, evidence))
	return view, nil
}

func conversationTab(_ *request, view *changes.Change) (templ.Component, error) {
	return changes.ConversationPage(view), nil
}

func checksTab(r *request, view *changes.Change) (templ.Component, error) {
	return changes.ChecksPage(view, numberedPage(r, view.Checks)), nil
}

func consumersTab(r *request, view *changes.Change) (templ.Component, error) {
	return changes.ConsumersPage(view, numberedPage(r, view.Consumers)), nil
}

func conflictsTab(r *request, view *changes.Change) (templ.Component, error) {
	return changes.ConflictsPage(view, numberedPage(r, view.Conflicts)), nil
}

func (s *server) diffTab(r *request, view *changes.Change) (templ.Component, error) {
	since, err := r.number("since")
	if err != nil {
		return nil, err
	}
	if since == 0 {
		return changes.DiffPage(view, view.EditList(r.editList(view.Edits).Paged), 0), nil
	}
	unseen, err := s.Registry.ChangedSince(r.ctx, r.actor, view.ID, int(since))
	if err != nil {
		return nil, err
	}
	return changes.DiffPage(view, r.editList(unseen), int(since)), nil
}

func (s *server) impactTab(r *request, view *changes.Change) (templ.Component, error) {
	sample := models.KeyInput{
		Key:        r.QueryParam(reads.SampleKeyField),
		EntityType: r.QueryParam(reads.SampleEntityTypeField),
		Bucket:     r.QueryParam(reads.SampleBucketField),
	}
	impact, err := s.Browse.Impact(r.ctx, r.actor, view.ID, sample, r.window())
	if err != nil {
		return nil, err
	}
	return changes.ImpactPage(view, impact), nil
}

// editList filters and pages edits as the address says.
func (r *request) editList(all []models.Edit) edits.List {
	filter := edits.Filter{
		Kind: models.Kind(r.QueryParam("kind")),
		Does: r.QueryParam("does"),
		Text: r.QueryParam("q"),
	}
	return edits.List{Paged: numberedPage(r, filter.Apply(all)), Unfiltered: len(all)}
}
