//go:build unix

package faults_test

import (
	"syscall"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestAFrozenReplicaLosesItsLock(t *testing.T) {
	t.Parallel()
	db := testkit.MySQL(t)
	s := newSeries(t, db, db.URL+"?wait_timeout=5&"+patiently)
	id := s.next()
	blocker := s.closeGate()
	answer := s.publishAside(id)
	s.awaitPublishAtGate()
	s.process.Signal(syscall.SIGSTOP)
	assert.NoError(t, blocker.Rollback())
	testkit.Eventually(t, func() error {
		_, err := s.witness.Publish(t.Context(), s.witness.Owner, id, models.Publication{})
		return err
	})
	s.process.Signal(syscall.SIGCONT)
	assert.Refused(t, answer(), models.Unavailable, unreachable)
	testkit.Eventually(t, func() error { return s.reachable(id) })
	s.finish(id)
	s.allAgree()
}
