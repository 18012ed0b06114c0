package router_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/caller"
	rt "github.com/featreg/featreg/router/internal/routertest"
)

// canarySite is a registry with [site.Clicks], and one router that reads it from Redis.
type canarySite struct {
	*rest.Server
	t        *testing.T
	rig      *rt.Rig
	follower *client.Follower
}

func newCanarySite(t *testing.T) *canarySite {
	s := &canarySite{Server: rest.New(t), t: t, rig: rt.New(t)}
	server := testkit.Redis(t)
	server.Do("HSET", "u_1", "clk7", "60.5")
	s.rig.Deploy("user-clicks.json", rt.Redisson(server))
	s.Published(site.Clicks()...)
	s.follower = follow(t, s.rig, s.Server)
	return s
}

// start starts a canary that is to promote itself after a second, and returns its change.
func (s *canarySite) start(op models.Op) int64 {
	change := s.Approved(s.Proposed(op))
	canary := models.NewCanary{Audience: models.Audience{Percent: 100}, PromoteAfterSeconds: 1}
	testkit.Eventually(s.t, func() error { // once the router has reported
		_, err := s.StartCanary(s.t.Context(), s.Owner, change.ID, canary)
		return err
	})
	return change.ID
}

// readAndReport has an app read the registration, and the router report it.
func (s *canarySite) readAndReport() {
	app := caller.New(s.rig.Router, caller.Options{})
	for range 30 {
		assert.Must(app.Get(s.t.Context(), []int64{500231}, caller.Request{UID: "1"}))(s.t)
	}
	s.follower.ReportNow()
}

// rollout fails the test if the canary has promoted itself.
func (s *canarySite) rollout(change int64) *models.RolloutDetail {
	s.t.Helper()
	detail := assert.Must(s.Rollout(s.t.Context(), s.Viewer, change))(s.t)
	if detail.Rollout == nil {
		s.t.Fatal("the canary promoted itself")
	}
	return detail
}

func TestACanaryInWhichEveryConversionFailsIsAborted(t *testing.T) {
	t.Parallel()
	s := newCanarySite(t)
	change := s.start(site.Put(models.Registration, 500231, `{"map_func": "long"}`))
	testkit.Eventually(t, func() error {
		s.readAndReport()
		reason := s.rollout(change).Rollout.Reason.String()
		if !strings.Contains(reason, "the rate of failed conversions of registration 500231 jumped from 0% to") {
			return fmt.Errorf("the reason is %q", reason)
		}
		return nil
	})
}

func TestACanaryWithNoTrafficWaitsAndSaysSo(t *testing.T) {
	t.Parallel()
	s := newCanarySite(t)
	change := s.start(site.Put(models.Datasource, 12, `{"source_config": {"clientId": "no-such-file"}}`))
	testkit.Eventually(t, func() error { // until the router has been heard from well after the time was up
		s.follower.ReportNow()
		detail := s.rollout(change)
		due := detail.Rollout.DueAt
		if due.IsZero() || detail.Routers[0].LastContact.Sub(due).Seconds() < 1 {
			return fmt.Errorf("it is due at %s", due)
		}
		return nil
	})
	evidence := assert.Must(s.Client(s.Viewer).Rollout(t.Context(), change))(t).Evidence
	assert.Equal(t, evidence.Verdict, models.CanaryWaiting)
	assert.Equal(t, evidence.Message.String(), "it is waiting for reads of data source 12; its routers have made none")

	testkit.Eventually(t, func() error {
		s.readAndReport()
		if reason := s.rollout(change).Rollout.Reason.String(); !strings.Contains(reason, "the error rate of") {
			return fmt.Errorf("the reason is %q", reason)
		}
		return nil
	})
}
