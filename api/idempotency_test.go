package api_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/featreg/featreg/api"
	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

const keyHeader = "Idempotency-Key"

func countRows(t *testing.T, db *testkit.Database, table string) (n int) {
	t.Helper()
	assert.NoError(t, db.SQL.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM "+table).Scan(&n))
	return n
}

func TestRepeatsOnTwoReplicasTakeEffectOnce(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		var owners []*client.Client
		var s *rest.Server
		for range 2 {
			s = rest.Serve(t, site.On(t, db, services.Config{}), api.Options{})
			owners = append(owners, s.Client(s.Owner)) // one actor, with two tokens
		}
		together := func(key string, write func(context.Context, *client.Client) (int64, error)) {
			var group sync.WaitGroup
			for i := range 8 {
				group.Go(func() {
					number, err := write(client.WithIdempotencyKey(t.Context(), key), owners[i%2])
					if err != nil || number != 1 {
						t.Errorf("%s: got %d, %v", key, number, err)
					}
				})
			}
			group.Wait()
		}
		together("propose", func(ctx context.Context, owner *client.Client) (int64, error) {
			change, err := owner.Propose(ctx, models.Proposal{Title: "Clicks", Ops: site.Clicks()})
			if err != nil {
				return 0, err
			}
			return change.ID, nil
		})
		s.Approved(assert.Must(owners[0].Change(t.Context(), 1))(t))
		together("publish", func(ctx context.Context, owner *client.Client) (int64, error) {
			release, err := owner.Publish(ctx, 1, models.Publication{})
			return release.Revision, err
		})
		assert.Equal(t, []int{countRows(t, db, "featreg_changes"), countRows(t, db, "featreg_releases")}, []int{1, 1})
	})
}

func TestAKeyBelongsToOneRequestOfOneActorForADay(t *testing.T) {
	t.Parallel()
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		var ahead atomic.Int64
		config := services.Config{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }}
		s := rest.Serve(t, site.On(t, db, config), api.Options{})
		owner, admin := s.Token(s.Owner), s.Token(s.Admin)
		const draft = `{"title":"A draft","draft":true}`
		propose := func(token, body string) reply { return curl(t, s, token, "POST /changes", body, keyHeader, "k") }

		propose(owner, `{"title":"Refused, so the key stays free"}`).is(t, http.StatusUnprocessableEntity)
		first := propose(owner, draft).is(t, http.StatusCreated)
		again := propose(owner, draft).is(t, http.StatusCreated)
		assert.Equal(t, again.body, first.body)
		assert.Equal(t, first.header.Get("Idempotent-Replayed"), "")
		assert.Equal(t, again.header.Get("Idempotent-Replayed"), "true")

		propose(owner, `{"title":"Another","draft":true}`).is(t, http.StatusUnprocessableEntity).
			holds(t, "different request")
		curl(t, s, owner, "POST /draft", draft, keyHeader, "k").is(t, http.StatusUnprocessableEntity)
		curl(t, s, owner, "POST /draft", draft, keyHeader, strings.Repeat("k", 256)).
			is(t, http.StatusUnprocessableEntity).holds(t, "255")
		propose(admin, draft).is(t, http.StatusCreated).holds(t, `"id":2,`)

		ahead.Store(int64(23 * time.Hour))
		propose(owner, draft).holds(t, `"id":1,`)
		ahead.Store(int64(25 * time.Hour))
		propose(owner, draft).holds(t, `"id":3,`)
		propose(owner, draft).holds(t, `"id":3,`)
		site.On(t, db, config) // a replica sweeps when it starts
		testkit.Eventually(t, func() error {
			if n := countRows(t, db, "featreg_requests"); n != 1 {
				return fmt.Errorf("%d keys are stored", n)
			}
			return nil
		})
	})
}

func TestAStoredAnswerGivesANewTokenOnlyToTheTokenThatAsked(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	owner := s.Client(s.Owner)
	ctx := client.WithIdempotencyKey(t.Context(), "k")
	token := assert.Must(owner.AddToken(ctx, models.NewToken{}))(t)
	assert.Equal(t, assert.Must(owner.AddToken(ctx, models.NewToken{}))(t), token)
	assert.Refused(t, assert.ErrorOf(s.Client(s.Owner).AddToken(ctx, models.NewToken{})), models.Invalid)

	var stored []byte
	assert.NoError(t, s.DB.SQL.QueryRowContext(ctx, "SELECT body FROM featreg_requests").Scan(&stored))
	if tail := token.Secret[len(token.Secret)-8:]; len(stored) == 0 || strings.Contains(string(stored), tail) {
		t.Errorf("stored %q", stored)
	}
	for range 2 { // an answer without a body is repeated too
		assert.NoError(t, owner.RevokeToken(client.WithIdempotencyKey(ctx, "revoke"), token.ID))
	}
}

func TestARequestWhoseAnswerWasLostIsNotRunAgain(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	owner := s.Client(s.Owner)
	ctx := client.WithIdempotencyKey(t.Context(), "k")
	proposal := models.Proposal{Title: "Clicks", Ops: site.Clicks()}
	assert.Must(owner.Propose(ctx, proposal))(t)
	s.DB.Exec(t, "UPDATE featreg_requests SET status = 0, body = NULL")
	assert.Refused(t, assert.ErrorOf(owner.Propose(ctx, proposal)), models.Conflicting)
	assert.Equal(t, countRows(t, s.DB, "featreg_changes"), 1)
}
