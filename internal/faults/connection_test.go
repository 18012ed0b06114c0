package faults_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

const unreachable = "cannot reach its database"

// behindProxy starts a series, in a parallel test, whose binary reaches MySQL through a proxy.
func behindProxy(t *testing.T) (*series, *proxy) {
	t.Parallel()
	db := testkit.MySQL(t)
	p := newProxy(t, db)
	return newSeries(t, db, p.URL), p
}

func TestAConnectionCanBreakAtEveryStatementOfAPublish(t *testing.T) {
	s, p := behindProxy(t)
	for _, what := range []mishap{statementLost, answerLost} {
		id := s.next()
		for skip := 0; ; skip++ {
			armed := p.arm(what, skip)
			err := s.publish(id)
			if !armed.sprung.Load() {
				t.Fatalf("statement %d never came: %v", skip, err)
			}
			if armed.onCommit.Load() && what == answerLost {
				s.acknowledged(id, err)
				break
			}
			s.unavailable(err, unreachable)
			if armed.onCommit.Load() {
				t.Logf("a publish has %d statements", skip+1)
				s.acknowledged(id, s.publish(id))
				break
			}
		}
	}
	s.allAgree()
}

// promptly fails the test unless a call succeeds well before a silent connection would time out.
func promptly(t *testing.T, what string, call func(ctx context.Context) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	if err := call(ctx); err != nil {
		t.Fatalf("%s: %v", what, err)
	}
}

// readiness returns the status of /readyz.
func (r *rig) readiness() (status int) {
	promptly(r.t, "ask /readyz", func(ctx context.Context) error {
		request := assert.Must(http.NewRequestWithContext(ctx, http.MethodGet, rigURL+"/readyz", nil))(r.t)
		response, err := r.http.Do(request)
		if err != nil {
			return err
		}
		status = response.StatusCode
		return response.Body.Close()
	})
	return status
}

func (s *series) fetchSnapshot(ctx context.Context) error {
	return assert.ErrorOf(s.router.Snapshot(ctx))
}

func TestACommitThatIsNeverAnsweredIsLookedUpAndHoldsNobodyUp(t *testing.T) {
	s, p := behindProxy(t)
	id := s.next()
	armed := p.arm(silence, untilCommit)
	answered := make(chan error, 1)
	go func() { answered <- s.publish(id) }()
	testkit.Eventually(t, func() error { return differ("the tables", s.tables(), generation(s.done+1).rows()) })

	promptly(t, "fetch a snapshot", s.fetchSnapshot)
	assert.NoError(t, s.reachable(id))
	assert.Equal(t, s.readiness(), http.StatusOK)
	awaitRows(t, s.follower, generation(s.done+1).rows())
	assert.True(t, len(answered) == 0, "the reads waited until featreg gave up on the commit")

	s.acknowledged(id, <-answered)
	assert.True(t, armed.onCommit.Load(), "the commit was answered")
	s.allAgree()
}

func TestTheFleetIsShownThoughSavingItsReportsIsNeverAnswered(t *testing.T) {
	s, p := behindProxy(t)
	p.silenced.Store(new("\x03COMMIT"))
	s.follow("newcomer", false)
	testkit.Eventually(t, func() error {
		if p.silenced.Load() != nil {
			return errors.New("the new router has not been saved")
		}
		return nil
	})
	promptly(t, "show the fleet", func(ctx context.Context) error {
		return assert.ErrorOf(s.owner.Fleet(ctx, models.RouterFilter{}, client.Window{}))
	})
}

func TestTheFeedServesWhileLoadingAReleaseIsNeverAnswered(t *testing.T) {
	s, p := behindProxy(t)
	id := s.next()
	p.silenced.Store(new("featreg_versions"))
	assert.Must(s.witness.Publish(t.Context(), s.witness.Owner, id, models.Publication{}))(t)

	promptly(t, "fetch a snapshot", s.fetchSnapshot)
	assert.Equal(t, s.readiness(), http.StatusServiceUnavailable)
}

func TestACommitThatCannotBeLookedUpIsNotRepeated(t *testing.T) {
	s, p := behindProxy(t)
	id := s.next()
	keyed := client.WithIdempotencyKey(t.Context(), "once")
	p.arm(serverLost, untilCommit)
	_, err := s.owner.Publish(keyed, id, models.Publication{})
	assert.Refused(t, err, models.Unavailable, "may have been saved")
	assert.True(t, s.landed(), "the commit did not arrive")
	p.down.Store(false)
	awaitRows(t, s.follower, generation(s.done+1).rows())
	if *full { // a repeat waits ten seconds for the first answer
		_, err = s.owner.Publish(keyed, id, models.Publication{})
		assert.Refused(t, err, models.Conflicting, "has taken effect")
	}
	s.finish(id)
	s.allAgree()
}

// reachable reads a change, which needs the database.
func (s *series) reachable(id int64) error {
	_, err := s.owner.Change(s.t.Context(), id)
	return err
}

func TestTheDatabaseCanRestartDuringAPublish(t *testing.T) {
	t.Parallel()
	server := testkit.OwnMySQL(t)
	s := newSeries(t, server.Database, server.URL+"?"+patiently)
	for range scaled(1, 5) {
		id := s.next()
		blocker := s.closeGate()
		answer := s.publishAside(id)
		s.awaitPublishAtGate()
		server.Stop()
		_ = blocker.Rollback() // its connection is gone
		// The shutdown may free the lock first, and let the publish through.
		if err := answer(); err != nil {
			assert.Refused(t, err, models.Unavailable, "database")
		}

		assert.Refused(t, s.publish(id), models.Unavailable, unreachable)
		assert.Refused(t, s.reachable(id), models.Unavailable, unreachable)
		served := rowsOf(assert.Must(s.router.Snapshot(t.Context()))(t))
		if differ("", served, generation(s.done+1).rows()) != nil {
			assert.NoError(t, differ("the feed without a database", served, generation(s.done).rows()))
		}

		server.Start()
		testkit.Eventually(t, func() error { return s.reachable(id) })
		s.finish(id)
	}
	s.allAgree()
}
