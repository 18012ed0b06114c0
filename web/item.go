package web

import (
	"cmp"

	"github.com/featreg/featreg/auth"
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
	sh, err := s.openShelf(r)
	if err != nil {
		return err
	}
	item := sh.Item(ref)
	if r.isFragment() && item != nil && kind == models.Registration {
		return r.render(reads.PreviewResult(sh.preview(r, item)))
	}
	history, err := s.Browse.Versions(r.ctx, r.actor, ref, state.Window{Cursor: r.QueryParam("cursor"), Limit: versionsShown})
	if models.CodeOf(err) == models.NotFound {
		return s.unpublishedItem(r, ref, err)
	} else if err != nil {
		return err
	}
	detail := &items.Detail{Gone: item == nil, Revision: sh.past, Latest: sh.latest, History: history}
	switch {
	case item != nil:
		sh.describe(r, item, detail)
	case len(history.Items) > 0:
		detail.Item = cmp.Or(history.Items[0].After, history.Items[0].Before)
	default:
		return errNoPage()
	}
	detail.CanEdit = s.Replica.Authorize(r.actor, auth.Propose, auth.In(detail.Item.Meta.Team)) == nil
	if item != nil && sh.past == 0 {
		if err := s.addPresent(r, detail); err != nil {
			return err
		}
		if err := s.addReads(r, detail); err != nil {
			return err
		}
	}
	return r.render(items.Page(detail))
}

// unpublishedItem leads to the drift or the open change that adds an item, if there is one.
func (s *server) unpublishedItem(r *request, ref models.Ref, notFound error) error {
	if drift, err := s.Registry.LastDriftOf(r.actor, ref); err == nil && drift != nil {
		return r.redirect(paths.DriftOf(ref))
	}
	changes, err := s.openChanges(r, ref)
	if err != nil {
		return err
	}
	if len(changes) == 0 {
		return notFound
	}
	return r.done(paths.With(paths.Change(changes[0].ID)+string(paths.DiffTab), "q", ui.ID(ref.ID)),
		i18n.Capitalize(i18n.T(r.ctx, "%s is not published yet. This change adds it.", ref)))
}

// describe adds what the catalog says of an item.
func (sh shelf) describe(r *request, item *models.Item, detail *items.Detail) {
	detail.Row, detail.Picture = sh.row(item), sh.picture(item)
	for link := item; link != nil; link = sh.Parent(link) {
		if link.Meta.Deprecated {
			detail.Deprecations = append(detail.Deprecations, link)
		}
		if link.Kind == models.Datasource {
			detail.Source = link
		}
	}
	if child := item.Kind.Spec().Child; child == "" {
		detail.Preview = sh.preview(r, item)
	} else {
		detail.Dependents = sh.rows(child, sh.FirstDependents(item.Ref(), dependentsShown), detail.Row.Dependents)
	}
}

// addPresent adds what only the item as it is now has.
func (s *server) addPresent(r *request, detail *items.Detail) (err error) {
	if detail.Pending, err = s.openChanges(r, detail.Item.Ref()); err != nil {
		return err
	}
	detail.Drift, err = s.Registry.LastDriftOf(r.actor, detail.Item.Ref())
	return err
}

// openChanges lists the open changes that edit an item.
func (s *server) openChanges(r *request, ref models.Ref) ([]models.Change, error) {
	page, err := s.Registry.Changes(r.ctx, r.actor, state.ChangeFilter{Item: &ref, Statuses: models.OpenStatuses()}, state.Window{Limit: pendingShown})
	return page.Items, err
}

func (sh shelf) preview(r *request, registration *models.Item) *reads.Preview {
	feature := sh.Parent(registration)
	return r.preview(registration, feature, sh.Parent(feature))
}

// preview works out the read of the sample key that the request holds, or of a made-up one.
func (r *request) preview(registration, feature, source *models.Item) *reads.Preview {
	rule, input := registration.KeyRule(), models.SampleKey()
	for _, name := range rule.Names() {
		if typed, given := r.Request().Form[reads.SampleField(rule, name)]; given {
			rule.Set(&input, name, typed[0])
		}
	}
	return &reads.Preview{
		Rule:  rule,
		Input: input,
		Read:  models.PreviewRead(r.frame.Site, registration, feature, source, input),
	}
}

// picture returns what an item reads through, and the first of what reads through it.
func (sh shelf) picture(item *models.Item) items.Branch {
	widths := []int{5} // how many children to show, by generation
	if item.Kind == models.Datasource {
		widths = []int{3, 1}
	}
	branch := sh.branch(item, widths)
	for item != nil {
		ref, refers := item.Parent(sh.Assumptions())
		if !refers {
			break
		}
		item = sh.Item(ref)
		branch = items.Branch{
			Ref:      ref,
			Item:     item,
			Problems: sh.Problems(ref),
			Children: []items.Branch{branch},
			More:     sh.CountDependents(ref) - 1,
		}
	}
	return branch
}

func (sh shelf) branch(item *models.Item, widths []int) items.Branch {
	branch := items.Branch{Ref: item.Ref(), Item: item, Problems: sh.Problems(item.Ref())}
	if len(widths) > 0 {
		for _, child := range sh.FirstDependents(item.Ref(), widths[0]) {
			branch.Children = append(branch.Children, sh.branch(child, widths[1:]))
		}
	}
	branch.More = sh.CountDependents(item.Ref()) - len(branch.Children)
	return branch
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
		return err
	}
	return r.done(paths.Change(change.ID), i18n.T(r.ctx, "The change is waiting for review."))
}
