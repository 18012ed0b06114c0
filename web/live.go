package web

import (
	"errors"
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
	"github.com/featreg/featreg/views/items"
	"github.com/featreg/featreg/views/reads"
)

func (s *server) liveRoutes() {
	// Any reader may post, because the page itself says why a read is refused.
	tab := func(path string, h handler) {
		s.get(path+"/:id"+string(paths.LiveTab), h)
		s.post(path+"/:id"+string(paths.LiveTab), auth.Read, h)
	}
	tab(paths.Changes, s.changeTab(paths.LiveTab, s.liveTab))
	for _, kind := range models.Kinds() {
		tab(paths.List(kind), func(r *request) error { return s.liveItem(r, kind) })
	}
}

// sampleKeys reads only the body of a form, so that no key ends up in an address or a log.
func (r *request) sampleKeys() (keys models.SampleKeys) {
	for field, typed := range r.Request().PostForm {
		if name, isKey := strings.CutPrefix(field, reads.LiveKeyPrefix); isKey {
			keys.Set(name, typed[0])
		}
	}
	return keys
}

// livePanel makes the read if its button was pressed.
func (s *server) livePanel(r *request, target models.LiveTarget, needs models.LiveNeeds) (*reads.LivePanel, error) {
	panel := &reads.LivePanel{
		LiveNeeds: needs,
		Typed:     r.Request().PostForm,
		Compares:  target.Change != 0 || target.Ops != nil,
	}
	if !panel.Typed.Has(reads.LiveButton) {
		return panel, nil
	}
	var err error
	if panel.Result, err = s.Registry.LiveRead(r.ctx, r.actor, models.LiveRead{LiveTarget: target, Keys: r.sampleKeys()}); errors.As(err, &panel.Failure) {
		return panel, nil
	}
	return panel, err
}

func (s *server) itemLivePanel(r *request, ref models.Ref) (*reads.LivePanel, error) {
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
	return r.render(reads.LivePage(item, panel))
}

func (s *server) liveTab(r *request, view *changes.Change) (templ.Component, error) {
	version, err := r.number(reads.LiveVersionField)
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
		view.Tab = paths.LiveTab
	}
	return changes.LivePage(view, panel), nil
}

// addReads gives an item's page its live read and its usage.
func (s *server) addReads(r *request, detail *items.Detail) (err error) {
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

func (s *server) addEvidence(r *request, view *changes.Change) error {
	evidence, err := s.Registry.Evidence(r.ctx, r.actor, view.ID)
	view.Panels = append(view.Panels, changes.EvidencePanel(view, evidence))
	return err
}

// guidedLivePanel asks for the keys that the form's registration takes, however unfinished the rest is.
func (d *desk) guidedLivePanel(registration *models.Item, ops []models.Op) (*reads.LivePanel, error) {
	return d.livePanel(d.r, models.LiveTarget{Ops: ops}, d.Registry.LiveNeedsOf(registration))
}

// proveChange repeats the form's live read on the change that it made, for evidence. If that
// cannot be done, the change's page shows that evidence is lacking.
func (d *desk) proveChange(change *models.ChangeDetail) {
	if keys := d.r.sampleKeys(); keys.Check() == nil {
		_, _ = d.Registry.LiveRead(d.r.ctx, d.r.actor, models.LiveRead{LiveTarget: models.LiveTarget{Change: change.ID}, Keys: keys})
	}
}
