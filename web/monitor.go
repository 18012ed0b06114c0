package web

import (
	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/views"
)

func (s *server) monitorRoutes() {
	s.get(views.MonitorURL, s.monitor)
	s.get(views.MonitorPulseURL, s.awaitMonitor)
	s.post(views.BaselineURL, auth.Manage, s.setBaseline)
}

func (s *server) monitor(r *request) error {
	pulse, err := s.Health.AwaitMonitor(r.ctx, r.actor, "", nil)
	if err != nil {
		return err
	}
	monitor, err := s.Health.Monitor(r.ctx, r.actor)
	if err != nil {
		return err
	}
	r.frame.HasMonitor = !monitor.IsEmpty()
	return r.render(views.MonitorPage(monitor, pulse))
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
	return r.done(views.MonitorURL, views.T(r.ctx, "monitor.baseline_set", name))
}
