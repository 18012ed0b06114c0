package registry_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// timedSite holds [site.Clicks], runs on a clock of the test's, and has an endpoint that nothing sends to.
type timedSite struct {
	*site.Site
	*clock
	t        *testing.T
	endpoint int64
}

func newTimedSite(t *testing.T, db *testkit.Database) *timedSite {
	s := (&timedSite{Site: &site.Site{DB: db}, clock: &clock{}, t: t}).replica()
	s.Published(site.Clicks()...)
	s.endpoint = assert.Must(s.AddEndpoint(t.Context(), s.Admin, models.Endpoint{
		Name:    "on-call",
		Channel: models.Webhook,
		URL:     "http://127.0.0.1:" + testkit.FreePort(t),
		Secret:  "whsec_" + strings.Repeat("A", 32),
		Topics:  []models.Topic{models.TopicCanaryAborted, models.TopicScheduleSuspended, models.TopicRouterBehind},
	}))(t).ID
	return s
}

// replica starts another replica on the same database and clock.
func (s *timedSite) replica() *timedSite {
	other := *s
	other.Site = site.On(s.t, s.DB, services.Config{Now: s.now})
	return &other
}

// ready returns the id of a new, approved change.
func (s *timedSite) ready(ops ...models.Op) int64 { return s.Approved(s.Proposed(ops...)).ID }

// told lists the notifications so far, oldest first.
func (s *timedSite) told() string {
	var lines []string
	page := assert.Must(s.Deliveries(s.t.Context(), s.Admin, s.endpoint, "", state.Window{}))(s.t)
	for _, delivery := range slices.Backward(page.Items) {
		lines = append(lines, string(delivery.Topic)+" "+delivery.Title)
	}
	return strings.Join(lines, "\n")
}

// serves reports that a router has the latest revision, with a canary unless that is 0.
func (s *timedSite) serves(name string, canary int64, labels ...string) {
	s.t.Helper()
	cursor := cursorOf(s.t, s.Site, canary)
	assert.NoError(s.t, s.ReportRouter(s.t.Context(), s.Router, models.RouterReport{RouterStatus: models.RouterStatus{
		RouterIdentity: models.RouterIdentity{Name: name, Labels: assert.Must(models.ParseLabels(labels))(s.t)},
		Cursor:         cursor.String(),
	}}))
}

// summary says in a few words where a change is, and why it halted.
func (s *timedSite) summary(id int64) string {
	assert.NoError(s.t, s.Sync(s.t.Context()))
	words := string(assert.Must(s.Change(s.t.Context(), s.Viewer, id))(s.t).Status)
	if rollout := assert.Must(s.Rollout(s.t.Context(), s.Viewer, id))(s.t).Rollout; rollout != nil {
		words = strings.TrimSpace(fmt.Sprintf("%s, %s %s %s", words, rollout.Kind, rollout.State, rollout.Reason))
	}
	return words
}

// await waits until a change has a summary, and this replica has caught up with it.
func (s *timedSite) await(id int64, want string) {
	s.t.Helper()
	becomes(s.t, want, func() string { return s.summary(id) })
	// A change's status is read from the database, so it can be ahead of this replica's view.
	assert.NoError(s.t, s.Sync(s.t.Context()))
}

func becomes(t *testing.T, want string, read func() string) {
	t.Helper()
	testkit.Eventually(t, func() error {
		if got := read(); got != want {
			return fmt.Errorf("got %q, want %q", got, want)
		}
		return nil
	})
}

// tick returns once the timed work has had a whole round at the present time. It goes by two
// scheduled changes to metadata, since the first may be published by a round that began earlier.
func (s *timedSite) tick() {
	s.t.Helper()
	for range 2 {
		id := s.ready(site.Put(models.Datasource, 12, fmt.Sprintf(`{"description": "%d"}`, s.passed.Load())))
		assert.Must(s.Schedule(s.t.Context(), s.Owner, id, models.NewSchedule{At: s.Now().Add(time.Millisecond)}))(s.t)
		s.pass(time.Millisecond)
		s.await(id, "published")
	}
}

// storedField is what a router that reads the tables sees.
func storedField(t *testing.T, db *testkit.Database) string {
	query := fmt.Sprint("SELECT feature_config FROM t_feature_config WHERE feature_id = ", fleet.Clicks().ID)
	return models.JSON(rows(t, db, query)).Object().Get("field").Text()
}

// orders adds a feature to the source of [site.Clicks].
func orders() models.Op {
	return site.Put(models.Feature, 100232, `{"source_id": 12, "feature_config": {"field": "ord7"}}`)
}

// fleetLine writes each router by a pattern in which name, state and lag stand for themselves.
func (s *timedSite) fleetLine(pattern string) string {
	page := assert.Must(s.Fleet(s.t.Context(), s.Viewer, models.RouterFilter{}, state.Window{}))(s.t)
	var lines []string
	for _, router := range page.Items {
		words := strings.NewReplacer("name", router.Name, "state", string(router.State), "lag", fmt.Sprint(router.Lag))
		lines = append(lines, words.Replace(pattern))
	}
	return strings.Join(lines, ", ")
}
