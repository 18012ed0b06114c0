package web

import (
	"errors"
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

func (s *server) liveRoutes() {
	// Any reader may post, because the page itself says why a read is refused.
	tab := func(path string, h handler) {
		s.get(path+"/:id"+string(views.LiveTab), h)
		s.post(path+"/:id"+string(views.LiveTab), auth.Read, h)
	}
	tab(views.ChangesURL, s.changeTab(views.LiveTab, s.liveTab))
	for _, kind := range models.Kinds() {
		tab(views.ListURL(kind), func(r *request) error { return s.liveItem(r, kind) })
	}
}

// sampleKeys reads only the body of a form, so that no key ends up in an address or a log.
func (r *request) sampleKeys() (keys models.SampleKeys) {
	for field, typed := range r.Request().PostForm {
		if name, isKey := strings.CutPrefix(field, views.LiveKeyPrefix); isKey {
			keys.Set(name, typed[0])
		}
	}
	return keys
}

// livePanel makes the read if its button was pressed.
func (s *server) livePanel(r *request, target models.LiveTarget, needs models.LiveNeeds) (*views.LivePanel, error) {
	panel := &views.LivePanel{LiveNeeds: needs, Typed: r.Request().PostForm, Compares: target.Change != 0 || target.Ops != nil}
	if !panel.Typed.Has(views.LiveButton) {
		return panel, nil
	}
	var err error
	if panel.Result, err = s.Registry.LiveRead(r.ctx, r.actor, models.LiveRead{LiveTarget: target, Keys: r.sampleKeys()}); errors.As(err, &panel.Failure) {
		return panel, nil
	}
	return panel, err
}

func (s *server) itemLivePanel(r *request, ref models.Ref) (*views.LivePanel, error) {
	target := models.LiveTarget{Item: &ref}
	needs, err := s.Registry.LiveNeeds(r.ctx, r.actor, target)
	if err != nil {
		return nil, err
	}
	return s.livePanel(r, target, needs)
}

func (s *server) liveItem(r *request, kind models.Kind) error {
	ref, err := r.ref(kind)
	if err != nil {
		return err
	}
	item, err := s.Browse.Item(r.ctx, r.actor, ref, state.Latest)
	if err != nil {
		return err
	}
	panel, err := s.itemLivePanel(r, ref)
	if err != nil {
		return err
	}
	return r.render(views.LiveItemPage(item, panel))
}

func (s *server) liveTab(r *request, view *views.ChangeView) (templ.Component, error) {
	version, err := r.number(views.LiveVersionField)
	if err != nil {
		return nil, err
	}
	needs, err := s.Registry.LiveNeeds(r.ctx, r.actor, models.LiveTarget{Change: view.ID})
	if err != nil {
		return nil, err
	}
	panel, err := s.livePanel(r, models.LiveTarget{Change: view.ID, Version: int(version)}, needs)
	if err != nil {
		return nil, err
	}
	panel.KeepsResult = r.isFragment() && len(panel.Typed) == 0 // the page is following someone's write
	if panel.Result != nil && !r.isFragment() {                 // without scripts, only this can show the new evidence
		if view, err = s.changeView(r); err != nil {
			return nil, err
		}
		view.Tab = views.LiveTab
	}
	return views.LiveChangePage(view, panel), nil
}

// addReads gives an item's page its live read and its usage.
func (s *server) addReads(r *request, detail *views.ItemDetail) (err error) {
	ref, readable := detail.Item.Ref(), detail.Source != nil
	if readable && r.frame.CanPropose {
		if detail.Live, err = s.itemLivePanel(r, ref); err != nil {
			return err
		}
	}
	if ref.Kind == models.Registration && readable {
		ref, _ = detail.Item.Parent(r.frame.Site)
	}
	if ref.Kind != models.Feature {
		return nil
	}
	usage, err := s.Health.Usage(r.ctx, r.actor, ref.ID)
	detail.Usage = &usage
	return err
}

func (s *server) addEvidence(r *request, view *views.ChangeView) error {
	evidence, err := s.Registry.Evidence(r.ctx, r.actor, view.ID)
	view.Panels = append(view.Panels, views.EvidencePanel(view, evidence))
	return err
}

// guidedLivePanel asks for the keys that the form's registration takes, however unfinished the rest is.
func (d *desk) guidedLivePanel(registration *models.Item, ops []models.Op) (*views.LivePanel, error) {
	return d.livePanel(d.r, models.LiveTarget{Ops: ops}, d.Registry.LiveNeedsOf(registration))
}

// proveChange repeats the form's live read on the change that it made, for evidence. If that
// cannot be done, the change's page shows that evidence is lacking.
func (d *desk) proveChange(change *models.ChangeDetail) {
	if keys := d.r.sampleKeys(); keys.Check() == nil {
		_, _ = d.Registry.LiveRead(d.r.ctx, d.r.actor, models.LiveRead{LiveTarget: models.LiveTarget{Change: change.ID}, Keys: keys})
	}
}
