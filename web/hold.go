package web

import (
	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/admin"
)

func (s *server) holdRoutes() {
	s.get(paths.Hold, s.forAdmins(auth.Everywhere, func(r *request) error {
		return s.showHold(r, models.Resumption{}, nil)
	}))
	s.post(paths.Hold, auth.Manage, s.forAdmins(auth.Everywhere, s.resume))
}

// showHold keeps the ticks of a form that was refused.
func (s *server) showHold(r *request, sent models.Resumption, refused error) error {
	hold, err := s.Registry.Hold(r.ctx, r.actor)
	if err != nil {
		return err
	}
	return r.renderOrRefuse(refused, func(refusal *models.Error) templ.Component {
		return admin.HoldPage(hold, sent, refusal)
	})
}

func (s *server) resume(r *request) error {
	changes, err := r.tickedIDs("drop_changes")
	if err != nil {
		return err
	}
	queues, err := r.tickedIDs("drop_queues")
	if err != nil {
		return err
	}
	sent := models.Resumption{Seen: r.FormValue("seen"), DropChanges: changes, DropQueues: queues}
	if err := s.Registry.Resume(r.ctx, r.actor, sent); err != nil {
		return s.showHold(r, sent, err)
	}
	return r.done(paths.Home, i18n.T(r.ctx, "Timed work and notifications are resumed."))
}
