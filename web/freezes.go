package web

import (
	"slices"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/registry"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

func (s *server) freezeRoutes() {
	s.get(paths.Freezes, s.forAdmins(auth.Anywhere, func(r *request) error { return s.showFreezes(r, nil) }))
	s.post(paths.Freezes, auth.Manage, s.forAdmins(auth.Anywhere, s.addFreeze))
	s.post(paths.Freezes+"/:id/delete", auth.Manage, s.forAdmins(auth.Anywhere, s.deleteFreeze))
}

func (s *server) showFreezes(r *request, refused error) error {
	teams, err := s.teamNames(r)
	if err != nil {
		return err
	}
	freezes, err := s.Registry.Freezes(r.ctx, r.actor)
	if err != nil {
		return err
	}
	const allTeams = ""
	teams = slices.DeleteFunc(append([]string{allTeams}, teams...), func(team string) bool {
		return !r.can(auth.Manage, registry.FreezeScope(team))
	})
	r.showAt(paths.Freezes)
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		return admin.FreezesPage(&admin.FreezeList{
			Freezes: freezes,
			Teams:   teams,
			Typed:   r.FormValue,
			Refusal: refusal,
		})
	})
}

func (s *server) addFreeze(r *request) error {
	from, err := r.moment("from")
	if err != nil {
		return s.showFreezes(r, err)
	}
	until, err := r.moment("until")
	if err != nil {
		return s.showFreezes(r, err)
	}
	_, err = s.Registry.AddFreeze(r.ctx, r.actor, models.NewFreeze{
		Reason:   r.FormValue("reason"),
		Team:     r.FormValue("team"),
		From:     from,
		Until:    until,
		Repeat:   models.Repeat(r.FormValue("repeat")),
		TimeZone: localtime.Name(r.zoneOf("from")),
	})
	if err != nil {
		return s.showFreezes(r, err)
	}
	return r.done(paths.Freezes, i18n.T(r.ctx, "The freeze window is set."))
}

func (s *server) deleteFreeze(r *request) error {
	id, err := r.id("id")
	if err != nil {
		return err
	}
	if err := s.Registry.DeleteFreeze(r.ctx, r.actor, id); err != nil {
		return s.showFreezes(r, err)
	}
	return r.done(paths.Freezes, i18n.T(r.ctx, "The freeze window is lifted."))
}
