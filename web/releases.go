package web

import (
	"maps"
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/releases"
	"github.com/featreg/featreg/views/ui"
)

func (s *server) releaseRoutes() {
	const release = paths.Releases + "/:revision"
	s.get(paths.Releases, s.releases)
	s.get(release, s.release)
	s.get(release+"/revert", s.previewRevert)
	s.post(release+"/revert", auth.Propose, s.releaseAction(s.revertRelease))
	s.post(release+"/sign-off", auth.Review, s.releaseAction(s.signOff))
	s.get(paths.Compare, s.compare)
}

func (s *server) latestRevision(r *request) (int64, error) {
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return 0, err
	}
	return published.Revision, nil
}

func (s *server) releases(r *request) error {
	flagged, err := s.Browse.Releases(r.ctx, r.actor, true, state.Window{Limit: 1})
	if err != nil {
		return err
	}
	now, err := s.browseNow(r)
	if err != nil {
		return err
	}
	list := releases.List{Flagged: flagged.Total, Latest: now.latest}
	for _, set := range now.Find(catalog.Query{Kind: models.FeatureSet, Limit: valuesOffered}).Items() {
		list.Sets = append(list.Sets, set.Meta.Name)
	}
	list.Teams, err = s.teamNames(r)
	if err != nil {
		return err
	}
	list.Page, err = s.filteredReleases(r)
	return r.renderOrRefuse(err, func(refusal *models.Error) templ.Component {
		list.Refusal = refusal
		return releases.ListPage(&list)
	})
}

func (s *server) filteredReleases(r *request) (page models.Page[models.Release], err error) {
	filter := browse.ReleaseFilter{
		Flagged: r.QueryParam("flagged") != "",
		Team:    r.trimmedQuery("team"),
		Set:     r.trimmedQuery("featureset"),
	}
	if r.QueryParam("since") != "" {
		filter.Since, err = r.moment("since")
		if err != nil {
			return page, err
		}
	}
	if r.QueryParam("until") != "" {
		filter.Until, err = r.moment("until")
		if err != nil {
			return page, err
		}
	}
	return s.Browse.FindReleases(r.ctx, r.actor, filter, r.window())
}

func (s *server) release(r *request) error {
	revision, err := r.id("revision")
	if err != nil {
		return err
	}
	view, err := s.releaseView(r, revision)
	if err != nil {
		return err
	}
	return r.render(releases.Page(view))
}

func (s *server) releaseView(r *request, revision int64) (*releases.Release, error) {
	release, made, err := s.Browse.Release(r.ctx, r.actor, revision)
	if err != nil {
		return nil, err
	}
	now, err := s.browseNow(r)
	if err != nil {
		return nil, err
	}
	uptake, version, err := s.uptakePanel(r, release.Revision)
	if err != nil {
		return nil, err
	}
	view := &releases.Release{
		Release:      release,
		Edits:        r.editList(made),
		CanSignOff:   s.Registry.MaySignOff(r.ctx, r.actor, release) == nil,
		CanRevert:    ui.MayEdit(r.ctx, now.oneOfEachTeam(made)...),
		Latest:       now.latest,
		Panels:       []templ.Component{uptake},
		FleetVersion: version,
	}
	replay, err := s.releaseReplayPanels(r, &release)
	if err != nil {
		return nil, err
	}
	view.Panels = append(view.Panels, replay...)
	view.Edits.Revision = revision
	return view, nil
}

// oneOfEachTeam picks one of some edits' items for each team that has any of them now, or had when it was deleted.
func (b browsed) oneOfEachTeam(edits []models.Edit) []*models.Item {
	byTeam := map[string]*models.Item{}
	for _, edit := range edits {
		item := b.Item(edit.Ref())
		if item == nil {
			item = edit.Item()
		}
		byTeam[item.Meta.Team] = item
	}
	return slices.Collect(maps.Values(byTeam))
}

// releaseAction answers a form on a release's page. If act is refused, the page comes back with the reason.
func (s *server) releaseAction(act func(r *request, revision int64) error) handler {
	return func(r *request) error {
		revision, err := r.id("revision")
		if err != nil {
			return err
		}
		refused := act(r, revision)
		if refused == nil {
			return nil
		}
		view, err := s.releaseView(r, revision)
		if err != nil {
			return err
		}
		return r.refuseAt(paths.Release(revision), refused, func(refusal *models.Error) templ.Component {
			view.Refusal = refusal
			view.Comment = r.prose("comment")
			return releases.Page(view)
		})
	}
}

func (s *server) previewRevert(r *request) error {
	revision, err := r.id("revision")
	if err != nil {
		return err
	}
	preview, err := s.Organiser.PreviewRevert(r.ctx, r.actor, revision)
	if err != nil {
		return err
	}
	now, err := s.browseNow(r)
	if err != nil {
		return err
	}
	r.nameColumnsWith(preview.Edits)
	return r.render(releases.RevertPage(&releases.Revert{
		Release:   preview.Release,
		Edits:     r.editList(preview.Edits),
		Latest:    preview.Latest,
		Moved:     preview.Moved,
		Open:      preview.Open,
		CanRevert: ui.MayEdit(r.ctx, now.oneOfEachTeam(preview.Edits)...),
	}))
}

func (s *server) revertRelease(r *request, revision int64) error {
	change, err := s.Registry.Revert(r.ctx, r.actor, revision)
	if err != nil {
		r.showConflicts(err)
		return err
	}
	return r.done(
		paths.Change(change.ID),
		i18n.T(r.ctx, "This change undoes revision %s once it is approved and published.", revision),
	)
}

func (s *server) signOff(r *request, revision int64) error {
	if _, err := s.Registry.SignOff(r.ctx, r.actor, revision, r.prose("comment")); err != nil {
		return err
	}
	return r.done(paths.Release(revision), i18n.T(r.ctx, "You signed the release off."))
}
