package faults_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/fleet"
	"github.com/featreg/featreg/models"
)

// series is a rig in which release n rewrites every row of the three tables to generation n,
// so a partial, lost or repeated publish cannot pass for a whole one.
type series struct {
	*rig
	follower *fleet.Follower
	done     int
}

func generation(n int) items {
	all := items{}
	for _, kind := range models.Kinds() {
		for id := int64(1); id <= 10; id++ {
			r := row{text: fmt.Sprintf("g%d_%d_", n, id)}
			if kind != models.Datasource {
				r.parent = id
			}
			all[models.Ref{Kind: kind, ID: id}] = item{row: r}
		}
	}
	return all
}

func newSeries(t *testing.T, db *testkit.Database, dbURL string) *series {
	s := &series{rig: newRig(t, db, dbURL)}
	s.follower = s.follow("follower", false)
	s.finish(s.next())
	return s
}

// next returns an approved change that leads to the next generation.
func (s *series) next() (id int64) {
	s.t.Helper()
	var ops []models.Op
	for ref, it := range generation(s.done + 1) {
		ops = append(ops, it.op(ref))
	}
	return s.approved(s.propose(ops...))
}

// landed reports whether the tables hold the next generation. They must hold all of it or none.
func (s *series) landed() bool {
	s.t.Helper()
	found := s.tables()
	if differ("", found, generation(s.done+1).rows()) == nil {
		return true
	}
	assert.NoError(s.t, differ("a partial publish", found, generation(s.done).rows()))
	return false
}

// unavailable checks that a publish was refused with a 503 and left nothing behind.
func (s *series) unavailable(err error, words string) {
	s.t.Helper()
	assert.Refused(s.t, err, models.Unavailable, words)
	if s.landed() {
		s.t.Fatalf("the change was published, but the caller was told: %v", err)
	}
}

// finish publishes a change, unless an earlier try did, and checks that it has one release.
func (s *series) finish(id int64) {
	s.t.Helper()
	if err := s.publish(id); err != nil {
		assert.Refused(s.t, err, models.Conflicting, "published")
	}
	change := assert.Must(s.owner.Change(s.t.Context(), id))(s.t)
	if !s.landed() || change.Revision != int64(s.done+1) {
		s.t.Fatalf("change %d is %s at revision %d, want it in the tables as revision %d",
			id, change.Status, change.Revision, s.done+1)
	}
	s.done++
}

// acknowledged checks that a publish succeeded and is in the tables.
func (s *series) acknowledged(id int64, err error) {
	s.t.Helper()
	assert.NoError(s.t, err)
	if !s.landed() {
		s.t.Fatalf("the publish of change %d was acknowledged, and is lost", id)
	}
	s.finish(id)
}

func (s *series) allAgree() {
	s.t.Helper()
	want := generation(s.done)
	s.catalogsHold(want)
	s.historyLeadsTo(want, s.done)
	awaitRows(s.t, s.follower, want.rows())
	s.verify(s.done)
}

// publishAside starts a publish, and returns a function that waits for its answer.
func (s *series) publishAside(id int64) (answer func() error) {
	answered := make(chan error, 1)
	go func() { answered <- s.publish(id) }()
	return func() (err error) {
		select {
		case err = <-answered:
		case <-testkit.Impatience():
			s.t.Fatal("the publish hangs")
		}
		return err
	}
}
