package web

import (
	"cmp"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/items"
	"github.com/featreg/featreg/views/reads"
	"github.com/featreg/featreg/views/ui"
)

// How many lines each list on an item's page has.
const (
	versionsShown   = 10
	dependentsShown = 10
	pendingShown    = 10
)

func (s *server) item(r *request, kind models.Kind) error {
	ref, err := r.ref(kind)
	if err != nil {
		return err
	}
	b, err := s.browse(r)
	if err != nil {
		return err
	}
	item := b.Item(ref)
	if r.isFragment() && item != nil && kind == models.Registration {
		return r.render(reads.PreviewResult(b.preview(r, item)))
	}
	history, err := s.itemHistory(r, ref, item == nil)
	if models.CodeOf(err) == models.NotFound {
		return s.unpublishedItem(r, ref, err)
	}
	if err != nil {
		return err
	}
	detail := &items.Detail{Gone: item == nil, Revision: b.past, Latest: b.latest, History: history}
	switch {
	case item != nil:
		if err := b.describe(r, item, detail); err != nil {
			return err
		}
	case len(history.Items) > 0:
		last := history.Items[0]
		detail.Item = cmp.Or(last.After, last.Before)
	default:
		return errNoPage()
	}
	detail.CanEdit = ui.MayEdit(r.ctx, detail.Item)
	if item != nil && b.past == 0 {
		if err := s.addCurrentState(r, detail); err != nil {
			return err
		}
	}
	return r.render(items.Page(detail))
}

// itemHistory gives only its own edits for an item that is gone, whose page takes its last version from them.
func (s *server) itemHistory(r *request, ref models.Ref, isGone bool) (models.Page[models.ItemVersion], error) {
	window := state.Window{Cursor: r.QueryParam("cursor"), Limit: versionsShown}
	if isGone || r.QueryParam(items.OwnHistoryParam) != "" {
		return s.Browse.Versions(r.ctx, r.actor, ref, window)
	}
	return s.Browse.History(r.ctx, r.actor, ref, window)
}

// unpublishedItem leads to the drift or the open change that adds an item, if there is one.
func (s *server) unpublishedItem(r *request, ref models.Ref, notFound error) error {
	drifted, err := s.Registry.LastDriftOf(r.actor, ref)
	if err != nil {
		return err
	}
	if drifted != nil {
		return r.redirect(paths.DriftOf(ref))
	}
	pending, err := s.openChanges(r, ref)
	if err != nil {
		return err
	}
	if len(pending) == 0 {
		return notFound
	}
	diff := paths.Change(pending[0].ID) + string(paths.DiffTab)
	flash := i18n.Sentence(r.ctx, models.Say("%s is not published yet. This change adds it.", ref))
	return r.done(paths.With(diff, "q", ui.ID(ref.ID)), flash)
}

// describe adds what the catalog says of an item.
func (b browsed) describe(r *request, item *models.Item, detail *items.Detail) error {
	detail.Row = b.row(item)
	for link := item; link != nil; link = b.Parent(link) {
		if link.Meta.Deprecated {
			detail.Deprecations = append(detail.Deprecations, link)
		}
		if link.Kind == models.Datasource {
			detail.Source = link
		}
	}
	if item.Kind == models.FeatureSet {
		return b.describeSet(r, detail)
	}
	detail.Picture = b.picture(item)
	sets := b.SetsOf(item.Ref())
	detail.Sets = b.rows(models.FeatureSet, ui.First(sets, dependentsShown), len(sets))
	if child := item.Kind.Spec().Child; child == "" {
		detail.Preview = b.preview(r, item)
	} else {
		detail.Dependents = b.rows(child, b.FirstDependents(item.Ref(), dependentsShown), detail.Row.Dependents)
	}
	return nil
}

// addCurrentState adds what the page of a past revision lacks: open changes, drift, a live read, health and usage.
func (s *server) addCurrentState(r *request, detail *items.Detail) error {
	ref := detail.Item.Ref()
	var err error
	detail.Pending, err = s.openChanges(r, ref)
	if err != nil {
		return err
	}
	detail.Drift, err = s.Registry.LastDriftOf(r.actor, ref)
	if err != nil {
		return err
	}
	if err := s.addLivePanel(r, detail); err != nil {
		return err
	}
	if err := s.addHealth(r, detail); err != nil {
		return err
	}
	return s.addUsage(r, detail)
}

// addUsage shows a feature's reads on its own page, and on those of its registrations.
func (s *server) addUsage(r *request, detail *items.Detail) error {
	ref := detail.Item.Ref()
	if ref.Kind == models.Registration && detail.Source != nil {
		ref, _ = detail.Item.Parent(r.frame.Site) // it leads to a source, so it has a feature
	}
	if ref.Kind != models.Feature {
		return nil
	}
	usage, err := s.Health.Usage(r.ctx, r.actor, ref.ID)
	if err != nil {
		return err
	}
	detail.Usage = &usage
	return nil
}

// openChanges lists the open changes that edit an item.
func (s *server) openChanges(r *request, ref models.Ref) ([]models.Change, error) {
	filter := state.ChangeFilter{Item: &ref, Statuses: models.OpenStatuses()}
	page, err := s.Registry.Changes(r.ctx, r.actor, filter, state.Window{Limit: pendingShown})
	return page.Items, err
}

func (s *server) revertItem(r *request, kind models.Kind) error {
	ref, err := r.ref(kind)
	if err != nil {
		return err
	}
	revision, err := r.number("to")
	if err != nil {
		return err
	}
	change, err := s.Registry.RevertItem(r.ctx, r.actor, ref, revision)
	if err != nil {
		r.showConflicts(err)
		return err
	}
	return r.done(paths.Change(change.ID), i18n.T(r.ctx, "The change is waiting for review."))
}
