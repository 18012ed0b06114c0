package web

import (
	"math"
	"path"
	"strings"
	"unicode"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
	"github.com/featreg/featreg/views/routers"
)

func (s *server) rolloutRoutes() {
	const change = paths.Changes + "/:id"
	s.post(change+"/canary", auth.Propose, s.changeAction(s.startCanary))
	s.post(change+"/promote", auth.Propose, s.changeAction(s.promoteCanary))
	s.post(change+"/abort", auth.Propose, s.changeAction(s.abortCanary))
	s.post(change+"/schedule", auth.Propose, s.changeAction(s.schedule))
	s.post(change+"/unschedule", auth.Propose, s.changeAction(s.unschedule))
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
	minutes = max(-1, min(minutes, math.MaxInt32)) // so that a huge number cannot overflow into the allowed range
	_, err = s.Registry.StartCanary(r.ctx, r.actor, id, models.NewCanary{
		Version:             version,
		Audience:            models.Audience{Labels: labels, Percent: int(percent)},
		Staged:              r.ticked("staged"),
		PromoteAfterSeconds: minutes * 60,
	})
	return i18n.T(r.ctx, "The canary is on its way to its routers."), err
}

func (s *server) promoteCanary(r *request, id int64, _ int) (string, error) {
	release, err := s.Registry.PromoteCanary(r.ctx, r.actor, id)
	return i18n.T(r.ctx, "Published as revision %s.", release.Revision), err
}

func (s *server) abortCanary(r *request, id int64, _ int) (string, error) {
	_, err := s.Registry.AbortCanary(r.ctx, r.actor, id, "")
	return i18n.T(r.ctx, "The canary is aborted. Its routers go back to the published catalog."), err
}

func (s *server) schedule(r *request, id int64, version int) (string, error) {
	at, err := r.moment("at")
	if err != nil {
		return "", err
	}
	schedule := models.NewSchedule{Version: version, At: at, Staged: r.ticked("staged")}
	_, err = s.Registry.Schedule(r.ctx, r.actor, id, schedule)
	return i18n.T(r.ctx, "The change is scheduled."), err
}

func (s *server) unschedule(r *request, id int64, _ int) (string, error) {
	_, err := s.Registry.Unschedule(r.ctx, r.actor, id)
	if r.ticked("dismiss") {
		return i18n.T(r.ctx, "It is dismissed."), err
	}
	return i18n.T(r.ctx, "The schedule is cancelled."), err
}

// addRolloutPanels adds a change's ways to be published, and once it is, how far it has spread.
func (s *server) addRolloutPanels(r *request, view *changes.Change) error {
	rollout, err := s.Registry.Rollout(r.ctx, r.actor, view.ID)
	if err != nil {
		return err
	}
	uptake := routers.NoUptake()
	isCanary := rollout.Rollout != nil && rollout.Rollout.Kind == models.RolloutCanary
	switch {
	case view.Status == models.Published:
		var version routers.Version
		uptake, version, err = s.uptakePanel(r, view.Revision)
		if err != nil {
			return err
		}
		view.FleetVersion = version.Fleet
	case isCanary:
		version, err := s.Fleet.Version(r.ctx, r.actor)
		if err != nil {
			return err
		}
		view.FleetVersion = version.Fleet
		// The page waits for the fleet to pass that version, so what it shows must be no older.
		rollout, err = s.Registry.Rollout(r.ctx, r.actor, view.ID)
		if err != nil {
			return err
		}
	}
	view.Delivery = rollout
	panel := changes.RolloutPanel(&changes.Rollout{
		RolloutDetail: rollout,
		Change:        view,
		Sent:          path.Base(r.Path()),
		Typed:         r.FormValue,
	})
	view.Panels = append(view.Panels, panel, uptake)
	return nil
}
