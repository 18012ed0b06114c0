package web

import (
	"maps"
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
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
	list := releases.List{Flagged: flagged.Total}
	list.Latest, err = s.latestRevision(r)
	if err != nil {
		return err
	}
	onlyFlagged := r.QueryParam("flagged") != ""
	list.Page, err = s.Browse.Releases(r.ctx, r.actor, onlyFlagged, r.window())
	if err != nil {
		return err
	}
	return r.render(releases.ListPage(&list))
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
