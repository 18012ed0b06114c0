package web

import (
	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/fleet"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/routers"
)

func (s *server) fleetRoutes() {
	s.get(paths.Fleet, s.fleet)
	s.get(paths.FleetVersion, s.awaitFleet)
	s.post(paths.ForgetRouter, auth.Manage, s.forgetRouter)
	s.post(paths.DismissRollout, auth.Propose, s.dismissRollout)
}

func (s *server) fleet(r *request) error {
	version, err := s.Fleet.Version(r.ctx, r.actor)
	if err != nil {
		return err
	}
	filter := models.RouterFilter{State: models.RouterState(r.QueryParam("state")), Text: r.trimmedQuery("q")}
	matching, err := s.Fleet.Fleet(r.ctx, r.actor, filter, r.window())
	if err != nil {
		return err
	}
	rollouts, err := s.Registry.Rollouts(r.ctx, r.actor)
	if err != nil {
		return err
	}
	freezes, err := s.Registry.Freezes(r.ctx, r.actor)
	if err != nil {
		return err
	}
	return r.render(routers.FleetPage(&routers.Fleet{
		Fleet:        matching,
		Rollouts:     rollouts,
		Freezes:      freezes,
		FleetVersion: routers.Version(version),
	}))
}

// awaitFleet is the long poll behind pages that show routers.
func (s *server) awaitFleet(r *request) error {
	activity, err := r.number("after")
	if err != nil {
		return err
	}
	seen := fleet.Version{Activity: activity, Fleet: r.QueryParam("fleet")}
	return r.longPoll(func(enough <-chan struct{}) error {
		_, err := s.Fleet.AwaitVersion(r.ctx, r.actor, seen, enough)
		return err
	})
}

func (s *server) forgetRouter(r *request) error {
	name := r.FormValue("name")
	if err := s.Fleet.ForgetRouter(r.ctx, r.actor, name); err != nil {
		return err
	}
	return r.done(paths.Fleet, i18n.T(r.ctx, "%s is out of the fleet until it reports again.", name))
}

func (s *server) dismissRollout(r *request) error {
	id, err := r.number("change")
	if err != nil {
		return err
	}
	if _, err := s.Registry.Unschedule(r.ctx, r.actor, id); err != nil {
		return err
	}
	return r.done(paths.Fleet, i18n.T(r.ctx, "It is dismissed."))
}

// uptakePanel shows how far a release has spread. It also returns the fleet's version, for the page to watch.
func (s *server) uptakePanel(r *request, revision int64) (templ.Component, routers.Version, error) {
	version, err := s.Fleet.Version(r.ctx, r.actor)
	if err != nil {
		return nil, routers.Version{}, err
	}
	uptake, err := s.Fleet.Uptake(r.ctx, r.actor, revision)
	if err != nil {
		return nil, routers.Version{}, err
	}
	return routers.UptakePanel(uptake), routers.Version(version), nil
}
