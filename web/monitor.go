package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/views/monitor"
)

func (s *server) monitorRoutes() {
	s.get(paths.Monitor, s.monitor)
	s.get(paths.MonitorVersion, s.awaitMonitor)
	s.post(paths.Baseline, auth.Manage, s.setBaseline)
}

func (s *server) monitor(r *request) error {
	version, err := s.Health.AwaitMonitor(r.ctx, r.actor, "", nil)
	if err != nil {
		return err
	}
	report, err := s.Health.Monitor(r.ctx, r.actor)
	if err != nil {
		return err
	}
	r.frame.HasMonitor = !report.IsEmpty()
	return r.render(monitor.Page(report, version))
}

func (s *server) awaitMonitor(r *request) error {
	return r.longPoll(func(enough <-chan struct{}) error {
		_, err := s.Health.AwaitMonitor(r.ctx, r.actor, r.QueryParam("after"), enough)
		return err
	})
}

func (s *server) setBaseline(r *request) error {
	name := r.FormValue("distribution")
	if err := s.Health.SetBaseline(r.ctx, r.actor, name, r.FormValue("load")); err != nil {
		return err
	}
	return r.done(paths.Monitor, i18n.T(r.ctx, "%s has a new baseline.", name))
}
