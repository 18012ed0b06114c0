package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// timedSite is a replica that holds [site.Clicks] and runs on the test's clock. It has an endpoint that nothing
// sends to, so notifications stay in its queue.
type timedSite struct {
	*site.Site
	t        *testing.T
	passed   *atomic.Int64
	endpoint int64
}

func newTimedSite(t *testing.T, db *testkit.Database) *timedSite {
	s := &timedSite{t: t, passed: new(atomic.Int64)}
	s.Site = site.On(t, db, services.Config{Now: s.now})
	s.Published(site.Clicks()...)
	endpoint := models.Endpoint{
		Name:    "on-call",
		Channel: models.Webhook,
		URL:     "http://127.0.0.1:" + testkit.FreePort(t),
		Secret:  "whsec_" + strings.Repeat("A", 32),
		Topics:  []models.Topic{models.TopicRouterBehind},
	}
	s.endpoint = assert.Must(s.AddEndpoint(t.Context(), s.Admin, endpoint))(t).ID
	return s
}

func (s *timedSite) now() time.Time { return time.Unix(1_800_000_000, s.passed.Load()) }

func (s *timedSite) pass(d time.Duration) { s.passed.Add(int64(d)) }

// replica starts another replica on the same database and clock.
func (s *timedSite) replica() *timedSite {
	other := *s
	other.Site = site.On(s.t, s.DB, services.Config{Now: s.now})
	return &other
}

// notifications lists those so far, oldest first.
func (s *timedSite) notifications() string {
	page := assert.Must(s.Deliveries(s.t.Context(), s.Admin, s.endpoint, "", state.Window{}))(s.t)
	var lines []string
	for _, delivery := range slices.Backward(page.Items) {
		lines = append(lines, string(delivery.Topic)+" "+delivery.Title)
	}
	return strings.Join(lines, "\n")
}

func (s *timedSite) listRouters() []models.Router {
	return assert.Must(s.Fleet(s.t.Context(), s.Viewer, models.RouterFilter{}, state.Window{}))(s.t).Items
}

func (s *timedSite) latestCursor() models.Cursor {
	assert.NoError(s.t, s.Sync(s.t.Context()))
	return s.View().Cursor
}

// withToken returns the routers' account as it is when it presents a new token.
func (s *timedSite) withToken() state.Actor {
	return assert.Must(s.ByToken(s.t.Context(), s.Token(s.Router), ""))(s.t)
}

func serving(name string, cursor models.Cursor) models.RouterReport {
	status := models.RouterStatus{RouterIdentity: models.RouterIdentity{Name: name}, Cursor: cursor.String()}
	return models.RouterReport{RouterStatus: status}
}

func (s *timedSite) report(actor state.Actor, report models.RouterReport) {
	s.t.Helper()
	assert.NoError(s.t, s.ReportRouter(s.t.Context(), actor, report))
}

// serves reports that a router has the latest revision.
func (s *timedSite) serves(name string) {
	s.t.Helper()
	s.report(s.Router, serving(name, s.latestCursor()))
}

// becomes waits until read returns what is wanted.
func becomes(t *testing.T, want string, read func() string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if got := read(); got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

func queryValue(t *testing.T, db *testkit.Database, query string) (value string) {
	t.Helper()
	assert.NoError(t, db.SQL.QueryRowContext(t.Context(), query).Scan(&value))
	return value
}
