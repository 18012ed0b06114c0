package web

import (
	"math"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views"
)

func (s *server) rolloutRoutes() {
	const change = views.ChangesURL + "/:id"
	s.post(change+"/canary", auth.Propose, s.changeAction(s.startCanary))
	s.post(change+"/promote", auth.Propose, s.changeAction(s.promoteCanary))
	s.post(change+"/abort", auth.Propose, s.changeAction(s.abortCanary))
	s.post(change+"/schedule", auth.Propose, s.changeAction(s.schedule))
	s.post(change+"/unschedule", auth.Propose, s.changeAction(s.unschedule))
}

// deliveryPanels adds a change's ways to be published, and once it is, how far it has spread.
func (s *server) deliveryPanels(r *request, view *views.ChangeView) error {
	uptake, pulse := views.NoUptake(), views.Pulse{}
	rollout, err := s.Registry.Rollout(r.ctx, r.actor, view.ID)
	switch {
	case err != nil:
	case view.Status == models.Published:
		uptake, pulse, err = s.uptakePanel(r, view.Revision)
	case rollout.Rollout != nil && rollout.Rollout.Kind == models.RolloutCanary:
		now, pulseErr := s.Fleet.Version(r.ctx, r.actor)
		if pulseErr != nil {
			return pulseErr
		}
		pulse = views.Pulse(now)
		rollout, err = s.Registry.Rollout(r.ctx, r.actor, view.ID) // again, so that it is no older than the pulse
	}
	if err != nil {
		return err
	}
	view.FleetPulse = pulse.Fleet
	panel := views.RolloutPanel(&views.RolloutView{RolloutDetail: rollout, Change: view, Sent: path.Base(r.Path()), Typed: r.FormValue})
	view.Panels = append(view.Panels, panel, uptake)
	return nil
}

func (s *server) startCanary(r *request, id int64, version int) (string, error) {
	isSeparator := func(c rune) bool { return unicode.IsSpace(c) || c == ',' }
	labels, err := models.ParseLabels(strings.FieldsFunc(models.Narrow(r.FormValue("labels")), isSeparator))
	if err != nil {
		return "", err
	}
	percent, err := r.number("percent")
	if err != nil {
		return "", err
	}
	minutes, err := r.number("minutes")
	if err != nil {
		return "", err
	}
	const minute = 60
	_, err = s.Registry.StartCanary(r.ctx, r.actor, id, models.NewCanary{
		Version: version, Audience: models.Audience{Labels: labels, Percent: int(percent)}, Staged: r.FormValue("staged") == "true",
		PromoteAfterSeconds: max(-1, min(minutes, math.MaxInt32)) * minute, // it must not overflow into range
	})
	return views.T(r.ctx, "done.canary_started"), err
}

func (s *server) promoteCanary(r *request, id int64, _ int) (string, error) {
	release, err := s.Registry.PromoteCanary(r.ctx, r.actor, id)
	return views.T(r.ctx, "done.published", release.Revision), err
}

func (s *server) abortCanary(r *request, id int64, _ int) (string, error) {
	_, err := s.Registry.AbortCanary(r.ctx, r.actor, id, "")
	return views.T(r.ctx, "done.canary_aborted"), err
}

func (s *server) schedule(r *request, id int64, version int) (string, error) {
	at, err := r.moment("at")
	if err == nil {
		_, err = s.Registry.Schedule(r.ctx, r.actor, id, models.NewSchedule{Version: version, At: at, Staged: r.FormValue("staged") == "true"})
	}
	return views.T(r.ctx, "done.scheduled"), err
}

func (s *server) unschedule(r *request, id int64, _ int) (string, error) {
	_, err := s.Registry.Unschedule(r.ctx, r.actor, id)
	return views.T(r.ctx, "done.unscheduled"), err
}

// moment reads a [views.MomentInput].
func (r *request) moment(name string) (time.Time, error) {
	if instant, err := time.Parse(time.RFC3339, r.FormValue(name+views.InstantSuffix)); err == nil {
		return instant, nil
	}
	at, err := time.ParseInLocation(views.MomentLayout, strings.Replace(r.FormValue(name), " ", "T", 1), r.frame.Now.Location())
	if err != nil {
		return at, models.RefuseField(name, "%s must be a time such as 2030-01-31 09:00", name)
	}
	return at, nil
}
