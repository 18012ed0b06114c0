package faults_test

import (
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
)

func TestAKillDuringAPublishLeavesAllOfItOrNone(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := newSeries(t, db, db.URL)
		random := dice(t)
		var before, unanswered, answered int
		// Each kill comes at a random time within a window. The window follows how long a publish takes
		// on this machine, so that kills fall on both sides of the commit.
		id := s.next()
		began := time.Now()
		s.acknowledged(id, s.publish(id))
		window := float64(time.Since(began))
		for range scaled(10, 200) {
			id := s.next()
			answer := s.publishAside(id)
			time.Sleep(time.Duration(random.Float64() * window))
			s.kill()
			err := answer()
			landed := s.landed()
			switch {
			case err == nil && !landed:
				t.Fatalf("the publish of change %d was acknowledged, and is lost", id)
			case err == nil:
				answered++
				window *= 0.7
			case landed:
				unanswered++
			default:
				before++
				window *= 1.2
			}
			s.start()
			s.finish(id)
		}
		t.Logf("killed %d times before the commit, %d between it and the answer, and %d after the answer",
			before, unanswered, answered)
		s.allAgree()
	})
}
