package health_test

import (
	"context"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/health"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestMonitorNotifiesOnceWhenDgraphStaysBadForTwoChecks(t *testing.T) {
	alpha := graph.NewDgraph(t)
	client := assert.Must(dgraph.New(dgraph.Config{URL: alpha.URL}))(t)
	states := make(chan graph.Health)
	check := func(context.Context) models.GraphHealth {
		select {
		case next := <-states:
			alpha.SetHealth(next)
		case <-t.Context().Done():
		}
		return client.Health(t.Context())
	}
	config := health.MonitorConfig{Interval: 10 * time.Millisecond, GraphHealth: check}
	s := site.On(t, testkit.SQLite(t), services.Config{Monitor: config})
	assert.True(t, s.HasMonitor(), "the monitor is not offered")
	hook := receiver.New(t)
	alerts := hook.Endpoint("alerts", models.TopicThresholdCrossed)
	endpoint := assert.Must(s.AddEndpoint(t.Context(), s.Admin, alerts))(t)
	receiver.Notify(t, s.Services, notify.Config{})
	var checked time.Time
	after := func(next graph.Health) *models.Monitor {
		states <- next
		m := awaitMonitor(t, s, func(m *models.Monitor) bool {
			return m.Dgraph != nil && m.Dgraph.CheckedAt.After(checked)
		})
		checked = m.Dgraph.CheckedAt
		return m
	}
	stopped := make(chan struct{})
	close(stopped)
	version := func() string { return assert.Must(s.AwaitMonitor(t.Context(), s.Viewer, "", stopped))(t) }

	after(graph.Health{})
	assert.Len(t, after(graph.Health{}).Dgraph.Servers, 2)
	calm := version()
	after(graph.Health{})
	assert.Equal(t, version(), calm)

	blip := after(graph.Health{Draining: true})
	assert.Contains(t, blip.Dgraph.Fault, "draining")
	assert.Len(t, blip.Alerts, 0)
	assert.True(t, version() != calm, "open pages are not told")
	assert.Len(t, after(graph.Health{ZeroDown: true}).Alerts, 0)
	assert.Len(t, after(graph.Health{ZeroDown: true}).Alerts, 1)
	assert.Contains(t, hook.Await(1)[0].Event().Data.Detail, "the Dgraph server zero-1:5080 is unhealthy")
	after(graph.Health{ZeroDown: true})

	after(graph.Health{Draining: true})
	assert.Contains(t, after(graph.Health{Draining: true}).Alerts[0].Message.String(), "takes no requests", "draining")
	hook.Await(2)
	assert.Len(t, after(graph.Health{Guarded: true}).Alerts, 0)
	assert.Equal(t, assert.Must(s.Deliveries(t.Context(), s.Admin, endpoint.ID, "", state.Window{}))(t).Total, 2)
}
