package notify_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/models"
)

// busyFor refuses, and asks for a pause that only moving the clock can end.
func busyFor(seconds string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", seconds)
		w.WriteHeader(http.StatusTooManyRequests)
	}
}

func TestAFailureBacksOffAndHoldsUpOnlyItsOwnQueue(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f := sending(t, db)
		failing, silent, sound := receiver.New(t), receiver.New(t), receiver.New(t)
		failing.Answer(http.StatusBadRequest, "bad signature")
		silent.Handle(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		silentID := f.add(silent.Endpoint("silent", models.TopicPublished))
		failingID := f.add(failing.Endpoint("failing", models.TopicPublished))
		f.add(sound.Endpoint("sound", models.TopicPublished))
		f.Published(source(1, "ads"))
		silent.Await(1)
		f.Published(source(2, "ads"))
		assert.Equal(t, each(sound.Await(2), revisionOf), []int64{1, 2})
		assert.Equal(t, f.deliveries(silentID)[0].Attempts, 0) // its first attempt has still not timed out

		for attempts := 1; attempts <= 3; attempts++ {
			first := f.attempted(failingID, attempts)
			wait := first.RetryAt.Sub(first.AttemptedAt)
			longest := time.Second << (first.Attempts - 1)
			if wait > longest || wait < longest*3/4 {
				t.Fatalf("after %d attempts it waits %v", first.Attempts, wait)
			}
			f.pass(wait)
		}
		status := assert.Must(f.Endpoint(t.Context(), f.Admin, failingID))(t)
		assert.Equal(t, status.Pending, 2)
		assert.Equal(t, status.Error, "HTTP 400 bad signature")

		failing.Answer(http.StatusNoContent, "")
		f.pass(time.Hour)
		log := f.awaitLog(failingID, "sent sent")
		firstThenSecond := append(slices.Repeat([]int64{1}, log[0].Attempts), 2)
		assert.Equal(t, each(failing.Requests(), revisionOf), firstThenSecond)
	})
}

func TestASlowReceiverKeepsItsOneSenderPastTheLease(t *testing.T) {
	t.Parallel()
	db := testkit.SQLite(t)
	hook := receiver.New(t)
	f := sending(t, db)
	sending(t, db)
	release := make(chan struct{})
	hook.Handle(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-release:
		case <-r.Context().Done():
		}
	})
	id := f.add(hook.Endpoint("slow", models.TopicPublished))
	f.Published(source(1, "ads"))
	hook.Await(1)
	leaseEnd := func() (until int64) {
		row := db.SQL.QueryRowContext(t.Context(), "SELECT busy_until FROM featreg_endpoints")
		assert.NoError(t, row.Scan(&until))
		return until
	}
	firstEnd := leaseEnd()
	const overOneTermMillis = 5500
	testkit.Eventually(t, func() error {
		if leaseEnd() < firstEnd+overOneTermMillis {
			return fmt.Errorf("the lease has not been renewed past %d", firstEnd)
		}
		return nil
	})
	close(release)
	f.awaitLog(id, "sent")
	assert.Len(t, hook.Requests(), 1)
}

func TestAnAdminCanTestRetrySkipAndRedeliver(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f := sending(t, db)
		hook := receiver.New(t)
		ctx := t.Context()
		hook.Handle(busyFor("1800"))
		id := f.add(hook.Endpoint("busy", models.TopicPublished))
		f.Published(source(1, "ads"))
		f.Published(source(2, "ads"))
		first := f.attempted(id, 1)
		assert.Equal(t, first.RetryAt.Sub(first.AttemptedAt), 30*time.Minute)

		assert.Equal(t, f.sendTest(id).Error, "HTTP 429") // it passes the queue, and is tried once
		assert.Equal(t, assert.Must(f.Redeliver(ctx, f.Admin, id, first.ID))(t).ID, first.ID)
		f.attempted(id, 2)
		assert.Must(f.SkipDelivery(ctx, f.Admin, id, first.ID))(t)
		assert.Equal(t, revisionOf(hook.Await(4)[3]), 2)

		hook.Answer(http.StatusOK, "")
		f.sendTest(id) // its success ends the back-off
		f.awaitLog(id, "failed sent failed sent")
		assert.Must(f.Redeliver(ctx, f.Admin, id, first.ID))(t)
		f.awaitLog(id, "failed sent failed sent sent")
		requests := hook.Requests()
		assert.Equal(t, requests[len(requests)-1].Body, requests[0].Body)
		assert.Equal(t, requests[len(requests)-1].Header.Get("webhook-id"), first.MessageID)
	})
}

func TestARefusedMessageLetsTheNextOneThrough(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	hook := receiver.New(t)
	hook.Answer(http.StatusUnprocessableEntity, "")
	id := f.add(hook.Endpoint("picky", models.TopicPublished))
	f.Published(source(1, "ads"))
	f.awaitLog(id, "failed")
	hook.Answer(http.StatusOK, "")
	f.Published(source(2, "ads"))
	f.awaitLog(id, "failed sent")
}

func TestGoneTurnsAnEndpointOffAndKeepsItsQueue(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	old, moved := receiver.New(t), receiver.New(t)
	old.Answer(http.StatusGone, "")
	id := f.add(old.Endpoint("hook", models.TopicPublished))
	f.Published(source(1, "ads"))
	testkit.Eventually(t, func() error {
		if status := assert.Must(f.Endpoint(t.Context(), f.Admin, id))(t); !status.Disabled {
			return fmt.Errorf("still on: %+v", status)
		}
		return nil
	})
	assert.Must(f.UpdateEndpoint(t.Context(), f.Admin, id, moved.Endpoint("hook")))(t)
	assert.Equal(t, each(moved.Await(1), revisionOf), []int64{1})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	hook, elsewhere := receiver.New(t), receiver.New(t)
	hook.Handle(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	assert.Contains(t, f.sendTest(f.add(hook.Endpoint("moved"))).Error, "HTTP 307", "not followed")
	assert.Len(t, elsewhere.Requests(), 0)
}

func TestTokensAndSecretsAppearNowhere(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	hook := receiver.New(t)
	const secret, queryToken = "SEC0123456789", "query-t0ken"
	var shown []any
	for i, failure := range []http.HandlerFunc{
		func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "cannot POST "+r.RequestURI, http.StatusNotFound)
		},
		func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"errcode": 310000, "errmsg": "%s and %s are wrong, as is %s"}`,
				receiver.Token, queryToken, secret)
		},
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		hook.Handle(failure)
		added := assert.Must(f.AddEndpoint(t.Context(), f.Admin, models.Endpoint{
			Name: fmt.Sprint(i), Channel: models.DingTalk, URL: hook.URL + "?key=" + queryToken, Secret: secret,
		}))(t)
		updated := assert.Must(f.UpdateEndpoint(t.Context(), f.Admin, added.ID, added))(t)
		shown = append(shown, added, updated, f.sendTest(added.ID))
	}
	shown = append(shown, assert.Must(f.Endpoints(t.Context(), f.Admin))(t), f.log.String(),
		assert.Must(f.Audit(t.Context(), f.Admin, browse.AuditFilter{}, state.Window{}))(t))
	everything := fmt.Sprintf("%+v", shown)
	called := hook.Requests()[0].URL
	assert.Equal(t, called.Query().Get("key"), queryToken) // saving the masks kept what they stood for
	assert.Contains(t, everything, "HTTP 404 cannot POST", "error 310000", "EOF", "endpoint.updated", "cannot deliver")
	_, signature, _ := strings.Cut(called.RawQuery, "sign=")
	assert.NotContains(t, everything, receiver.Token, queryToken, secret, signature[:20])
}

func TestQueuesAndLogsAreBounded(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		const day = 24 * time.Hour
		f := idle(t, db)
		id := f.add(receiver.New(t).Endpoint("dead", models.TopicPublished))
		sweepAfter := func(d time.Duration, statuses string) {
			f.pass(d)
			assert.NoError(t, f.Sweep(t.Context()))
			f.awaitLog(id, statuses)
		}
		f.Published(source(1, "ads"))
		sweepAfter(2*day, "pending")
		f.Published(source(2, "ads"))
		sweepAfter(2*day, "failed pending")
		sweepAfter(27*day, "failed")

		for range 14 { // doubles the log to 16,384 entries
			const columns = "endpoint_id, message_id, notification, recipient, lane, status, attempts, error, " +
				"created_at, attempted_at, retry_at"
			db.Exec(t, "INSERT INTO featreg_deliveries ("+columns+") SELECT "+columns+" FROM featreg_deliveries")
		}
		db.Exec(t, "UPDATE featreg_deliveries SET message_id = id") // or they would be one message, sent again
		f.Published(source(3, "ads"))
		assert.NoError(t, f.Sweep(t.Context()))
		status := assert.Must(f.Endpoint(t.Context(), f.Admin, id))(t)
		assert.Equal(t, status.Failed, 10_000)
		assert.Equal(t, status.Pending, 1)
	})
}
