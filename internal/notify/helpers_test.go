package notify_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const publicURL = "https://featreg.example/prod"

// fixture is a replica whose clock a test can move, and whose log it can read.
type fixture struct {
	*site.Site
	t     *testing.T
	ahead atomic.Int64

	mu  sync.Mutex
	log bytes.Buffer
}

// idle returns a replica that queues notifications and does not send them.
func idle(t *testing.T, db *testkit.Database) *fixture {
	f := &fixture{t: t}
	f.Site = site.On(t, db, services.Config{Now: func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }})
	return f
}

func sending(t *testing.T, db *testkit.Database) *fixture {
	f := idle(t, db)
	f.send()
	return f
}

func (f *fixture) send() {
	receiver.Notify(f.t, f.Services, notify.Config{PublicURL: publicURL + "/", Logger: slog.New(slog.NewTextHandler(f, nil))})
}

func (f *fixture) Write(line []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.Write(line)
}

func (f *fixture) logged() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.log.String()
}

func (f *fixture) pass(d time.Duration) { f.ahead.Add(int64(d)) }

func (f *fixture) add(endpoint models.Endpoint) int64 {
	f.t.Helper()
	return must(f.AddEndpoint(f.t.Context(), f.Admin, endpoint))(f.t).ID
}

func (f *fixture) test(endpoint int64) models.Delivery {
	f.t.Helper()
	return must(f.TestEndpoint(f.t.Context(), f.Admin, endpoint))(f.t)
}

func source(id int64, team string) models.Op {
	return site.Put(models.Datasource, id, fmt.Sprintf(`{"team": %q, "source_type": 3, "source_config": {"clientId": "c%d"}}`, team, id))
}

func (f *fixture) propose(title, description string, ops ...models.Op) *models.ChangeDetail {
	f.t.Helper()
	return must(f.Propose(f.t.Context(), f.Owner, models.Proposal{Title: title, Description: description, Ops: ops}))(f.t)
}

// deliveries returns an endpoint's log, oldest first.
func (f *fixture) deliveries(endpoint int64) []models.Delivery {
	f.t.Helper()
	var log []models.Delivery
	for _, delivery := range must(f.Deliveries(f.t.Context(), f.Admin, endpoint, "", state.Window{Limit: models.MaxPageSize}))(f.t).Items {
		log = append([]models.Delivery{delivery}, log...)
	}
	return log
}

// awaitLog waits until an endpoint's log has these statuses, oldest first.
func (f *fixture) awaitLog(endpoint int64, statuses string) (log []models.Delivery) {
	f.t.Helper()
	testkit.Eventually(f.t, func() error {
		log = f.deliveries(endpoint)
		if got := fmt.Sprint(each(log, func(d models.Delivery) models.DeliveryStatus { return d.Status })); got != "["+statuses+"]" {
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
		if first = f.deliveries(endpoint)[0]; first.Attempts < n {
			return fmt.Errorf("%+v has not had %d attempts", first, n)
		}
		return nil
	})
	return first
}

func each[T, U any](items []T, part func(T) U) []U {
	parts := []U{}
	for _, item := range items {
		parts = append(parts, part(item))
	}
	return parts
}

func topicOf(d models.Delivery) models.Topic { return d.Topic }
func revisionOf(r receiver.Request) int64    { return r.Event().Data.Revision }

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		site.Check(t, err)
		return value
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got:\n%+v\nwant:\n%+v", got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Fatalf("%q is in:\n%s", part, text)
		}
	}
}
