package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// This file is what the registry asks before a change goes out. None of it authorises: the registry has.

const (
	// MaxAge is how old a verdict may be when its change is published.
	MaxAge = 10 * time.Minute
	// MaxWait is how long a request waits for a replay.
	MaxWait = 30 * time.Second
)

// ErrPending is in the refusal of a step that has to wait for a replay, and can be tried again after that.
var ErrPending = errors.New("a replay is pending")

func errPending() error {
	refusal := models.Refuse(models.Conflicting, "the change is still being replayed; try again shortly")
	return fmt.Errorf("%w: %w", ErrPending, refusal)
}

// matters reports whether a replay could hold a change. It needs no query, so a site without routers pays nothing.
func matters(c *state.Call, change *store.Change) bool {
	return c.HasReplayers || len(strictTeams(c, change)) > 0
}

// holds reports whether a change is one that its replay can keep from going out.
func (s *Service) holds(c *state.Call, change *store.Change) (bool, error) {
	if change.Status != models.InReview || !matters(c, change) {
		return false, nil
	}
	exemption, err := s.hooks.Exemption(c, change)
	return exemption == "", err
}

// Blocker says why a change's replay keeps it from being published, or nothing. One that is pending does not,
// since a publish waits for it.
func (s *Service) Blocker(c *state.Call, change *store.Change) (models.Message, error) {
	blockers, err := s.Blockers(c, []*store.Change{change})
	return blockers[change.ID], err
}

// Blockers is [Service.Blocker] for several changes, by id. It reads all their runs in one query.
func (s *Service) Blockers(c *state.Call, changes []*store.Change) (map[int64]models.Message, error) {
	gated := map[int64]*store.Change{}
	for _, change := range changes {
		holds, err := s.holds(c, change)
		if err != nil {
			return nil, err
		}
		if holds {
			gated[change.ID] = change
		}
	}
	blockers := map[int64]models.Message{}
	if len(gated) == 0 {
		return blockers, nil
	}
	runs, err := replaystore.FindRuns(c.DB, slices.Collect(maps.Keys(gated)))
	if err != nil {
		return nil, err
	}
	for id, change := range gated {
		blockers[id], err = s.blockerOf(c, change, runs[id])
		if err != nil {
			return nil, err
		}
	}
	return blockers, nil
}

func (s *Service) blockerOf(c *state.Call, change *store.Change, run *replaystore.Run) (models.Message, error) {
	run, items, err := s.withItems(c, change, run)
	if err != nil {
		return models.Message{}, err
	}
	if len(items) == 0 && len(strictTeams(c, change)) == 0 {
		return models.Message{}, nil // so that opening a large change does not make its plan under the lock
	}
	p, err := s.progressWith(c, change, run, items)
	if err != nil {
		return models.Message{}, err
	}
	if held := holding(p.outcomes()); len(held) > 0 {
		return whyHeld(held), nil
	}
	return models.Message{}, nil
}

// Require is the gate, for a call that holds the lock on the state. It refuses with [ErrPending] unless every item
// has a verdict that is recent, and is of the rows as they are now.
func (s *Service) Require(c *state.Call, change *store.Change) error {
	holds, err := s.holds(c, change)
	if err != nil || !holds {
		return err
	}
	p, err := s.progressOf(c, change)
	if err != nil {
		return err
	}
	if p.canRun() && p.needsRenewal(cutoffsAt(c.Now, time.Time{})) {
		return errPending()
	}
	if held := holding(p.outcomes()); len(held) > 0 {
		return &models.Error{Code: models.Conflicting, Message: whyHeld(held)}
	}
	return nil
}

func cutoffsAt(now, asked time.Time) replaystore.Cutoffs {
	return replaystore.Cutoffs{All: database.MillisOf(now.Add(-MaxAge)), Untested: database.MillisOf(asked)}
}

// Renew starts a replay of what [Service.Require] would not go by, and of what was untested when the publish was
// asked for. It reports whether there is a replay to wait for.
func (s *Service) Renew(ctx context.Context, change *store.Change, asked time.Time) (running bool, err error) {
	c := s.replica.CallAs(ctx, state.System())
	holds, err := s.holds(c, change)
	if err != nil || !holds {
		return false, err
	}
	return s.refresh(ctx, change.ID, cutoffsAt(c.Now, asked))
}

// Resume is [Service.Renew] for only what has no verdict at all.
func (s *Service) Resume(ctx context.Context, change *store.Change) (running bool, err error) {
	return s.refresh(ctx, change.ID, replaystore.Cutoffs{})
}

// Await returns when a change's replay has finished, or at a deadline.
func (s *Service) Await(ctx context.Context, id int64, deadline time.Time) error {
	waiting, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return s.awaitFinish(ctx, id, waiting.Done())
}

// refresh starts a round if one is needed, and reports whether one is running. It takes the lock only to start one.
func (s *Service) refresh(ctx context.Context, id int64, cutoffs replaystore.Cutoffs) (running bool, err error) {
	c := s.replica.CallAs(ctx, state.System())
	if !c.HasReplayers {
		return false, nil
	}
	due, running, err := s.renewalDue(c, id, cutoffs)
	if err != nil || due == nil {
		return running, err
	}
	err = s.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		due, _, err := s.renewalDue(tx.Call, id, cutoffs)
		if err != nil || due == nil {
			return err
		}
		return due.renew(cutoffs)
	})
	return true, err
}

// renewalDue returns the progress of a change only if it needs a new round.
func (s *Service) renewalDue(
	c *state.Call, id int64, cutoffs replaystore.Cutoffs,
) (due *progress, running bool, err error) {
	running, err = replaystore.IsRunning(c.DB, id)
	if err != nil || running {
		return nil, running, err
	}
	change, err := store.FindChange(c.DB, id)
	if err != nil || change == nil || change.Status != models.InReview {
		return nil, false, err
	}
	p, err := s.progressOf(c, change)
	if err != nil || !p.needsRenewal(cutoffs) {
		return nil, false, err
	}
	return p, false, nil
}

// awaitFinish looks again after each write, since finishing a run is one.
func (s *Service) awaitFinish(ctx context.Context, id int64, stop <-chan struct{}) error {
	for {
		changed := s.replica.Changed()
		running, err := replaystore.IsRunning(s.replica.DB().WithContext(ctx), id)
		if err != nil || !running {
			return err
		}
		select {
		case <-changed:
		case <-stop:
			return nil
		}
	}
}
