package notify_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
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
		f, failing, silent, sound := sending(t, db), receiver.New(t), receiver.New(t), receiver.New(t)
		failing.Answer(http.StatusBadRequest, "bad signature")
		silent.Handle(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		silentID, failingID := f.add(silent.Endpoint("silent", models.TopicPublished)), f.add(failing.Endpoint("failing", models.TopicPublished))
		f.add(sound.Endpoint("sound", models.TopicPublished))
		f.Published(source(1, "ads"))
		silent.Await(1)
		f.Published(source(2, "ads"))
		equal(t, each(sound.Await(2), revisionOf), []int64{1, 2})
		equal(t, f.deliveries(silentID)[0].Attempts, 0) // its first attempt has still not timed out

		for attempts := 1; attempts <= 3; attempts++ {
			first := f.attempted(failingID, attempts)
			wait, longest := first.RetryAt.Sub(first.AttemptedAt), time.Second<<(first.Attempts-1)
			if wait > longest || wait < longest*3/4 {
				t.Fatalf("after %d attempts it waits %v", first.Attempts, wait)
			}
			f.pass(wait)
		}
		status := must(f.Endpoint(t.Context(), f.Admin, failingID))(t)
		equal(t, fmt.Sprint(status.Pending, " ", status.Error), "2 HTTP 400 bad signature")

		failing.Answer(http.StatusNoContent, "")
		f.pass(time.Hour)
		log := f.awaitLog(failingID, "sent sent")
		equal(t, fmt.Sprint(each(failing.Requests(), revisionOf)), "["+strings.Repeat("1 ", log[0].Attempts)+"2]")
	})
}

func TestASlowReceiverKeepsItsOneSenderPastTheLease(t *testing.T) {
	t.Parallel()
	db, hook := testkit.SQLite(t), receiver.New(t)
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
		site.Check(t, db.SQL.QueryRowContext(t.Context(), "SELECT busy_until FROM featreg_endpoints").Scan(&until))
		return until
	}
	firstEnd := leaseEnd()
	testkit.Eventually(t, func() error {
		if leaseEnd() < firstEnd+5500 {
			return fmt.Errorf("the lease has not been renewed past %d", firstEnd)
		}
		return nil
	})
	close(release)
	f.awaitLog(id, "sent")
	equal(t, len(hook.Requests()), 1)
}

func TestAnAdminCanTestRetrySkipAndRedeliver(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		f, hook, ctx := sending(t, db), receiver.New(t), t.Context()
		hook.Handle(busyFor("1800"))
		id := f.add(hook.Endpoint("busy", models.TopicPublished))
		f.Published(source(1, "ads"))
		f.Published(source(2, "ads"))
		first := f.attempted(id, 1)
		equal(t, first.RetryAt.Sub(first.AttemptedAt), 30*time.Minute)

		equal(t, f.test(id).Error, "HTTP 429") // it passes the queue, and is tried once
		equal(t, must(f.Redeliver(ctx, f.Admin, id, first.ID))(t).ID, first.ID)
		f.attempted(id, 2)
		must(f.SkipDelivery(ctx, f.Admin, id, first.ID))(t)
		equal(t, revisionOf(hook.Await(4)[3]), 2)

		hook.Answer(http.StatusOK, "")
		f.test(id) // its success ends the back-off
		f.awaitLog(id, "failed sent failed sent")
		must(f.Redeliver(ctx, f.Admin, id, first.ID))(t)
		f.awaitLog(id, "failed sent failed sent sent")
		requests := hook.Requests()
		equal(t, requests[len(requests)-1].Body, requests[0].Body)
		equal(t, requests[len(requests)-1].Header.Get("webhook-id"), first.MessageID)
	})
}

func TestARefusedMessageLetsTheNextOneThrough(t *testing.T) {
	t.Parallel()
	f, hook := sending(t, testkit.SQLite(t)), receiver.New(t)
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
	f, old, moved := sending(t, testkit.SQLite(t)), receiver.New(t), receiver.New(t)
	old.Answer(http.StatusGone, "")
	id := f.add(old.Endpoint("hook", models.TopicPublished))
	f.Published(source(1, "ads"))
	testkit.Eventually(t, func() error {
		if status := must(f.Endpoint(t.Context(), f.Admin, id))(t); !status.Disabled {
			return fmt.Errorf("still on: %+v", status)
		}
		return nil
	})
	must(f.UpdateEndpoint(t.Context(), f.Admin, id, moved.Endpoint("hook")))(t)
	equal(t, each(moved.Await(1), revisionOf), []int64{1})
}

func TestARedirectIsNotFollowed(t *testing.T) {
	t.Parallel()
	f, hook, elsewhere := sending(t, testkit.SQLite(t)), receiver.New(t), receiver.New(t)
	hook.Handle(http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP)
	holds(t, f.test(f.add(hook.Endpoint("moved"))).Error, "HTTP 307", "not followed")
	equal(t, len(elsewhere.Requests()), 0)
}

func TestTokensAndSecretsAppearNowhere(t *testing.T) {
	t.Parallel()
	f, hook := sending(t, testkit.SQLite(t)), receiver.New(t)
	const secret, queryToken = "SEC0123456789", "query-t0ken"
	var shown []any
	for i, failure := range []http.HandlerFunc{
		func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, "cannot POST "+r.RequestURI, http.StatusNotFound)
		},
		func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"errcode": 310000, "errmsg": "%s and %s are wrong, as is %s"}`, receiver.Token, queryToken, secret)
		},
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		hook.Handle(failure)
		added := must(f.AddEndpoint(t.Context(), f.Admin, models.Endpoint{
			Name: fmt.Sprint(i), Channel: models.DingTalk, URL: hook.URL + "?key=" + queryToken, Secret: secret,
		}))(t)
		updated := must(f.UpdateEndpoint(t.Context(), f.Admin, added.ID, added))(t)
		shown = append(shown, added, updated, f.test(added.ID))
	}
	shown = append(shown, must(f.Endpoints(t.Context(), f.Admin))(t), f.logged(),
		must(f.Audit(t.Context(), f.Admin, browse.AuditFilter{}, state.Window{}))(t))
	everything, query := fmt.Sprintf("%+v", shown), hook.Requests()[0].URL.Query()
	equal(t, query.Get("key"), queryToken) // saving the masks kept what they stood for
	holds(t, everything, "HTTP 404 cannot POST", "error 310000", "EOF", "endpoint.updated", "cannot deliver")
	lacks(t, everything, receiver.Token, queryToken, secret, strings.SplitN(hook.Requests()[0].URL.RawQuery, "sign=", 2)[1][:20])
}

func TestQueuesAndLogsAreBounded(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		const day = 24 * time.Hour
		f := idle(t, db)
		id := f.add(receiver.New(t).Endpoint("dead", models.TopicPublished))
		sweepAfter := func(d time.Duration, statuses string) {
			f.pass(d)
			site.Check(t, f.Sweep(t.Context()))
			f.awaitLog(id, statuses)
		}
		f.Published(source(1, "ads"))
		sweepAfter(2*day, "pending")
		f.Published(source(2, "ads"))
		sweepAfter(2*day, "failed pending")
		sweepAfter(27*day, "failed")

		for range 14 { // to 16,384
			const columns = "endpoint_id, message_id, notification, recipient, lane, status, attempts, error, created_at, attempted_at, retry_at"
			db.Exec(t, "INSERT INTO featreg_deliveries ("+columns+") SELECT "+columns+" FROM featreg_deliveries")
		}
		f.Published(source(3, "ads"))
		site.Check(t, f.Sweep(t.Context()))
		status := must(f.Endpoint(t.Context(), f.Admin, id))(t)
		equal(t, []int{status.Failed, status.Pending}, []int{10_000, 1})
	})
}
