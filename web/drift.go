package web

import (
	"context"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/drift"
)

func (s *server) driftRoutes() {
	s.get(paths.Drift, s.drift)
	s.post(paths.AdoptDrift, auth.Propose, s.settleDrift(s.Registry.AdoptDrift))
	s.post(paths.PutBackDrift, auth.Propose, s.settleDrift(s.Registry.PutBackDrift))
}

func (s *server) drift(r *request) error {
	drifts, err := s.Registry.Drift(r.ctx, r.actor)
	if err != nil {
		return err
	}
	return r.render(drift.Page(drifts, numberedPage(r, drifts), nil))
}

// settleCall opens a change that adopts the drift of some items, or puts them back. No items means all.
type settleCall func(context.Context, state.Actor, []models.Ref) (*models.ChangeDetail, error)

func (s *server) settleDrift(settle settleCall) handler {
	return func(r *request) error {
		var items []models.Ref
		if r.FormValue("kind") != "" || r.FormValue("item") != "" {
			id, err := r.number("item")
			if err != nil {
				return err
			}
			items = []models.Ref{{Kind: models.Kind(r.FormValue("kind")), ID: id}}
		}
		change, refused := settle(r.ctx, r.actor, items)
		if refused == nil {
			return r.done(paths.Change(change.ID), i18n.T(r.ctx, "The change is in review."))
		}
		drifts, _, err := s.Registry.LastDrift(r.actor)
		if err != nil {
			return err
		}
		return r.refuseAt(paths.Drift, refused, func(refusal *models.Error) templ.Component {
			showMoved(r, drift.Tally(drifts))
			return drift.Page(drifts, numberedPage(r, drifts), refusal)
		})
	}
}
