package notify_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const publicURL = "https://featreg.example/prod"

// fixture is a replica whose clock a test can move, and whose log it can read.
type fixture struct {
	*site.Site
	t     *testing.T
	ahead atomic.Int64 // how far its clock is ahead, as a time.Duration
	log   logBuffer
}

// logBuffer can be read while a notifier writes to it.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// idle returns a replica that queues notifications and does not send them.
func idle(t *testing.T, db *testkit.Database) *fixture {
	f := &fixture{t: t}
	now := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	f.Site = site.On(t, db, services.Config{Now: now})
	return f
}

// sending returns a replica that sends notifications too.
func sending(t *testing.T, db *testkit.Database) *fixture {
	f := idle(t, db)
	logger := slog.New(slog.NewTextHandler(&f.log, nil))
	receiver.Notify(t, f.Services, notify.Config{PublicURL: publicURL + "/", Logger: logger})
	return f
}

func (f *fixture) pass(d time.Duration) { f.ahead.Add(int64(d)) }

func (f *fixture) add(endpoint models.Endpoint) int64 {
	f.t.Helper()
	return assert.Must(f.AddEndpoint(f.t.Context(), f.Admin, endpoint))(f.t).ID
}

func (f *fixture) sendTest(endpoint int64) models.Delivery {
	f.t.Helper()
	return assert.Must(f.TestEndpoint(f.t.Context(), f.Admin, endpoint))(f.t)
}

func source(id int64, team string) models.Op {
	value := fmt.Sprintf(`{"team": %q, "source_type": 3, "source_config": {"clientId": "c%d"}}`, team, id)
	return site.Put(models.Datasource, id, value)
}

func (f *fixture) propose(title, description string, ops ...models.Op) *models.ChangeDetail {
	f.t.Helper()
	proposal := models.Proposal{Title: title, Description: description, Ops: ops}
	return assert.Must(f.Propose(f.t.Context(), f.Owner, proposal))(f.t)
}

// deliveries returns an endpoint's log, oldest first.
func (f *fixture) deliveries(endpoint int64) []models.Delivery {
	f.t.Helper()
	all := state.Window{Limit: models.MaxPageSize}
	page := assert.Must(f.Deliveries(f.t.Context(), f.Admin, endpoint, "", all))(f.t)
	slices.Reverse(page.Items)
	return page.Items
}

// awaitLog waits until an endpoint's log has these statuses, oldest first.
func (f *fixture) awaitLog(endpoint int64, statuses string) (log []models.Delivery) {
	f.t.Helper()
	testkit.Eventually(f.t, func() error {
		log = f.deliveries(endpoint)
		if fmt.Sprint(each(log, statusOf)) != "["+statuses+"]" {
			return fmt.Errorf("the log is %+v, want %s", log, statuses)
		}
		return nil
	})
	return log
}

// attempted waits until an endpoint's oldest delivery has been tried n times.
func (f *fixture) attempted(endpoint int64, n int) (first models.Delivery) {
	f.t.Helper()
	testkit.Eventually(f.t, func() error {
		first = f.deliveries(endpoint)[0]
		if first.Attempts < n {
			return fmt.Errorf("%+v has not had %d attempts", first, n)
		}
		return nil
	})
	return first
}

// each returns one part of each item.
func each[T, U any](items []T, part func(T) U) []U {
	parts := []U{}
	for _, item := range items {
		parts = append(parts, part(item))
	}
	return parts
}

func statusOf(d models.Delivery) models.DeliveryStatus { return d.Status }
func topicOf(d models.Delivery) models.Topic           { return d.Topic }
func revisionOf(r receiver.Request) int64              { return r.Event().Data.Revision }
