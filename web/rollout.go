package web

import (
	"math"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
	"github.com/featreg/featreg/views/routers"
	"github.com/featreg/featreg/views/ui"
)

func (s *server) rolloutRoutes() {
	const change = paths.Changes + "/:id"
	s.post(change+"/canary", auth.Propose, s.changeAction(s.startCanary))
	s.post(change+"/promote", auth.Propose, s.changeAction(s.promoteCanary))
	s.post(change+"/abort", auth.Propose, s.changeAction(s.abortCanary))
	s.post(change+"/schedule", auth.Propose, s.changeAction(s.schedule))
	s.post(change+"/unschedule", auth.Propose, s.changeAction(s.unschedule))
}

// rolloutPanels adds a change's ways to be published, and once it is, how far it has spread.
func (s *server) rolloutPanels(r *request, view *changes.Change) error {
	uptake, version := routers.NoUptake(), routers.Version{}
	rollout, err := s.Registry.Rollout(r.ctx, r.actor, view.ID)
	switch {
	case err != nil:
	case view.Status == models.Published:
		uptake, version, err = s.uptakePanel(r, view.Revision)
	case rollout.Rollout != nil && rollout.Rollout.Kind == models.RolloutCanary:
		now, versionErr := s.Fleet.Version(r.ctx, r.actor)
		if versionErr != nil {
			return versionErr
		}
		version = routers.Version(now)
		rollout, err = s.Registry.Rollout(r.ctx, r.actor, view.ID) // again, so that it is no older than the version
	}
	if err != nil {
		return err
	}
	view.FleetVersion = version.Fleet
	panel := changes.RolloutPanel(&changes.Rollout{
		RolloutDetail: rollout,
		Change:        view,
		Sent:          path.Base(r.Path()),
		Typed:         r.FormValue,
	})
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
	if err == nil {
		_, err = s.Registry.Schedule(r.ctx, r.actor, id, models.NewSchedule{Version: version, At: at, Staged: r.FormValue("staged") == "true"})
	}
	return i18n.T(r.ctx, "The change is scheduled."), err
}

func (s *server) unschedule(r *request, id int64, _ int) (string, error) {
	_, err := s.Registry.Unschedule(r.ctx, r.actor, id)
	return i18n.T(r.ctx, "The schedule is cancelled."), err
}

// moment reads a [ui.MomentInput].
func (r *request) moment(name string) (time.Time, error) {
	if instant, err := time.Parse(time.RFC3339, r.FormValue(name+ui.InstantSuffix)); err == nil {
		return instant, nil
	}
	at, err := time.ParseInLocation(
		ui.MomentLayout, strings.Replace(r.FormValue(name), " ", "T", 1), r.frame.Now.Location(),
	)
	if err != nil {
		return at, models.RefuseField(name, "%s must be a time such as 2030-01-31 09:00", name)
	}
	return at, nil
}
