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
func (r *request) sampleKeys() models.SampleKeys {
	var keys models.SampleKeys
	for field, typed := range r.Request().PostForm {
		if name, isKey := strings.CutPrefix(field, reads.LiveKeyPrefix); isKey {
			keys.Set(name, typed[0])
		}
	}
	return keys
}

// livePanel makes the read if its button was pressed. A refusal shows in the panel.
func (s *server) livePanel(r *request, target models.LiveTarget, needs models.LiveNeeds) (*reads.LivePanel, error) {
	panel := &reads.LivePanel{
		LiveNeeds: needs,
		Typed:     r.Request().PostForm,
		Compares:  target.Change != 0 || target.Ops != nil,
	}
	if !panel.Typed.Has(reads.LiveButton) {
		return panel, nil
	}
	result, err := s.Registry.LiveRead(r.ctx, r.actor, models.LiveRead{LiveTarget: target, Keys: r.sampleKeys()})
	refusal, isRefusal := errors.AsType[*models.Error](err)
	if err != nil && !isRefusal {
		return nil, err
	}
	panel.Result = result
	panel.Failure = refusal
	return panel, nil
}

// addLivePanel offers a live read of an item that leads to a source.
func (s *server) addLivePanel(r *request, detail *items.Detail) error {
	if detail.Source == nil || !r.frame.CanPropose {
		return nil
	}
	panel, err := s.itemLivePanel(r, detail.Item.Ref())
	if err != nil {
		return err
	}
	detail.Live = panel
	return nil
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
	// A script that refreshes the page after someone's write sends no form, and must not wipe the last result.
	panel.KeepsResult = r.isFragment() && len(panel.Typed) == 0
	if panel.Result != nil && !r.isFragment() {
		// Without scripts, the new evidence shows only if the change is loaded again.
		view, err = s.changeView(r)
		if err != nil {
			return nil, err
		}
		view.Tab = paths.LiveTab
	}
	return changes.LivePage(view, panel), nil
}

// guidedLivePanel asks for the keys that the form's items take, however unfinished the rest is.
func (p *proposalForm) guidedLivePanel(chain models.Chain, ops []models.Op) (*reads.LivePanel, error) {
	return p.livePanel(p.r, models.LiveTarget{Ops: ops}, p.Registry.LiveNeedsOf(chain))
}
