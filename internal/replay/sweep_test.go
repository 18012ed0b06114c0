package replay_test

import (
	"errors"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAReleaseKeepsItsAcceptancesWhenItsCountsGo(t *testing.T) {
	t.Parallel()
	r := newRig(t, testkit.SQLite(t), "r1")
	change := r.Proposed(newPrefix())
	assert.NoError(t, r.report(r.lease("r1"), clicks, models.ReplayCounts{Keys: 20, Lost: 20}))
	assert.NoError(t, r.Services.Replay.Await(t.Context(), change.ID, time.Now().Add(time.Minute)))
	assert.Must(r.Approve(t.Context(), r.Reviewer, change.ID, models.Review{Version: 1, Accept: "on purpose"}))(t)
	assert.Must(r.Publish(t.Context(), r.Owner, change.ID, models.Publication{}))(t)

	r.DB.Exec(t, "UPDATE featreg_replays SET touched_at = 1")
	site.On(t, r.DB, services.Config{}) // a replica sweeps when it starts
	testkit.Eventually(t, func() error {
		if r.verdict(change).Total > 0 {
			return errors.New("the counts are still there")
		}
		return nil
	})
	assert.Len(t, r.verdict(change).Acceptances, 1)
}
