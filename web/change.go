package web

import (
	"cmp"
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
	"github.com/featreg/featreg/views/edits"
	"github.com/featreg/featreg/views/reads"
	"github.com/featreg/featreg/views/ui"
)

// reviewersNamed is enough people to ask for an approval.
const reviewersNamed = 5

// changeTab answers with one part of a change's page.
func (s *server) changeTab(tab paths.Tab, show func(*request, *changes.Change) (templ.Component, error)) handler {
	return func(r *request) error {
		view, err := s.changeView(r)
		if err != nil {
			return err
		}
		view.Tab = tab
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

func (s *server) changeView(r *request) (*changes.Change, error) {
	view := &changes.Change{Activity: s.Replica.Activity()}
	seen, err := r.number("seen")
	if err != nil {
		return nil, err
	}
	if view.ChangeDetail, err = s.changeInPath(r); err != nil {
		return nil, err
	}
	view.Seen = cmp.Or(int(seen), view.Version)
	if view.Before, err = r.number("before"); err != nil {
		return nil, err
	}
	if view.Timeline, err = s.Registry.Timeline(r.ctx, r.actor, view.ID, view.Before); err != nil {
		return nil, err
	}
	if view.Status == models.Published {
		release, err := s.Browse.ReleaseSummary(r.ctx, r.actor, view.Revision)
		if err != nil {
			return nil, err
		}
		view.Release, view.CanSignOff = &release, s.Registry.MaySignOff(r.actor, release) == nil
	} else if view.Reviewers, err = s.reviewersOf(r, view.ChangeDetail); err != nil {
		return nil, err
	}
	if err := s.changePanels(r, view); err != nil {
		return view, err
	}
	return view, s.addEvidence(r, view)
}

// changePanels adds the cards that other areas have for a change.
func (s *server) changePanels(r *request, view *changes.Change) error {
	return s.rolloutPanels(r, view)
}

// reviewersOf names, for each team that has yet to approve, some people who could.
func (s *server) reviewersOf(r *request, change *models.ChangeDetail) (map[string][]string, error) {
	users, err := s.Accounts.Users(r.actor)
	mayReview := func(user models.User, scope auth.Scope) bool {
		return s.Replica.Authorize(state.As(user.Name), auth.Review, scope) == nil
	}
	users = slices.DeleteFunc(slices.Clone(users), func(user models.User) bool {
		return user.Service || slices.Contains(change.Authors, user.Name) || !mayReview(user, auth.Anywhere)
	})
	reviewers := map[string][]string{}
	for _, approval := range change.Approvals {
		for _, user := range users {
			if approval.Met() || len(reviewers[approval.Team]) == reviewersNamed {
				break
			}
			if !slices.Contains(approval.Approvers, user.Name) && mayReview(user, auth.In(approval.Team)) {
				reviewers[approval.Team] = append(reviewers[approval.Team], user.Name)
			}
		}
	}
	return reviewers, err
}

func conversationTab(_ *request, view *changes.Change) (templ.Component, error) {
	return changes.ConversationPage(view), nil
}

func checksTab(r *request, view *changes.Change) (templ.Component, error) {
	return changes.ChecksPage(view, numberedPage(r, view.Checks)), nil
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
	return changes.DiffPage(view, r.editList(unseen), int(since)), err
}

func (s *server) impactTab(r *request, view *changes.Change) (templ.Component, error) {
	sample := models.KeyInput{
		Key: r.QueryParam(reads.SampleKeyField), EntityType: r.QueryParam(
			reads.SampleEntityTypeField,
		), Bucket: r.QueryParam(reads.SampleBucketField),
	}
	impact, err := s.Registry.Impact(r.ctx, r.actor, view.ID, sample, r.window())
	return changes.ImpactPage(view, impact), err
}

// editList filters and pages edits as the address says.
func (r *request) editList(all []models.Edit) edits.List {
	filter := edits.Filter{Kind: models.Kind(r.QueryParam("kind")), Does: r.QueryParam("does"), Text: r.QueryParam("q")}
	return edits.List{Paged: numberedPage(r, filter.Apply(all)), Unfiltered: len(all)}
}

// numberedPage is the page of a list that [ui.NumberedPager] links to. What is no number gives the first.
func numberedPage[T any](r *request, all []T) ui.Paged[T] {
	number, _ := r.number("page")
	return ui.PageOf(all, int(number))
}
