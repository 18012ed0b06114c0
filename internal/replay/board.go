package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

const (
	// MaxWorkWait is how long a router's call waits for work. Each call is a sign of life.
	MaxWorkWait = 15 * time.Second
	// contactTime is how long replays wait for a router after its last call.
	contactTime = MaxWorkWait + 5*time.Second
	// returnTime is how long they wait for one whose connection has broken.
	returnTime = 2 * time.Second

	// maxRunning is how many replays are worked on in turn. The others wait for those to finish.
	maxRunning   = 100
	maxReplayers = 10_000
)

// board says which routers should ask for work. Each replica keeps one for all the routers that wait on it.
// It is never modified.
type board struct {
	// activity is that of the view from which it was made, and running whether any replay was running then.
	activity int64
	running  bool
	// unleased names the rounds that no router is working on, and passed those in which each found no work.
	unleased []string
	passed   map[string][]string
	replaced chan struct{}
}

func (b *board) calls(router string) bool {
	return slices.ContainsFunc(b.unleased, func(round string) bool { return !slices.Contains(b.passed[router], round) })
}

// roundOf names a round on one catalog. A release can give the round work for a router that had none.
func roundOf(view *state.View, run *replaystore.Run) string {
	return fmt.Sprintf("%.10s-%d", run.Round, view.Catalog.Revision)
}

// AwaitWork returns when a router should ask for a lease, or when stop is closed. If ctx ends first, the router
// has gone, and replays soon stop waiting for it.
func (s *Service) AwaitWork(
	ctx context.Context, actor state.Actor, router string, stop <-chan struct{},
) (models.ReplayNotice, error) {
	if _, err := s.routerCall(ctx, actor); err != nil {
		return models.ReplayNotice{}, err
	}
	if err := (models.RouterIdentity{Name: router}).Check(); err != nil {
		return models.ReplayNotice{}, err
	}
	replayer := &replaystore.Replayer{Name: router}
	if err := s.keepInContact(ctx, replayer); err != nil {
		return models.ReplayNotice{}, err
	}
	for {
		current := s.board.Load()
		if current.calls(router) {
			return models.ReplayNotice{Work: true}, nil
		}
		select {
		case <-current.replaced:
			continue
		case <-stop:
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			s.expectNoMore(ctx, replayer)
		}
		return models.ReplayNotice{}, nil
	}
}

// routerCall starts a use case of a router's. Unlike the feed, these need the database.
func (s *Service) routerCall(ctx context.Context, actor state.Actor) (*state.Call, error) {
	c := s.replica.CallAs(ctx, actor)
	if err := c.Require(auth.ReadFeed, auth.Anywhere); err != nil {
		return nil, err
	}
	if actor.Stale() {
		return nil, state.ErrUnreachable()
	}
	return c, nil
}

// keepInContact saves a sign of life, and any other columns. The first router of a site is news to every replica.
func (s *Service) keepInContact(ctx context.Context, replayer *replaystore.Replayer, columns ...string) error {
	save := func(db *gorm.DB) error {
		replayer.ExpiresAt = fromNow(contactTime)
		return replaystore.SaveReplayer(db, replayer, append(columns, "expires_at")...)
	}
	if s.replica.View().HasReplayers {
		return s.replica.WriteAside(ctx, save)
	}
	return s.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		tx.TimetableChanged()
		return save(tx.DB)
	})
}

func (s *Service) expectNoMore(ctx context.Context, replayer *replaystore.Replayer) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), returnTime)
	defer cancel()
	// If this fails, the router is only waited for a little longer.
	_ = s.replica.WriteAside(ctx, func(db *gorm.DB) error {
		return replaystore.ExpireEarly(db, replayer, fromNow(returnTime))
	})
}

// tend makes a new board, and takes each running replay's next step. Only a write starts a replay, so it needs no
// query while none is running.
func (s *Service) tend(ctx context.Context) error {
	c := s.replica.CallAs(ctx, state.System())
	last := s.board.Load()
	if !c.HasReplayers || !last.running && last.activity == c.State.Activity {
		return nil
	}
	runs, err := replaystore.RunningRuns(c.DB, maxRunning)
	if err != nil {
		return err
	}
	var replayers []replaystore.Replayer
	if len(runs) > 0 {
		replayers, err = replaystore.ReplayersInContact(c.DB, fromNow(0), maxReplayers)
		if err != nil {
			return err
		}
	}
	s.board.Store(newBoard(c.View, runs, replayers))
	close(last.replaced)

	var failures []error
	for i := range runs {
		if err := s.advance(ctx, c, &runs[i], replayers); err != nil {
			failures = append(failures, fmt.Errorf("change %d: %w", runs[i].ChangeID, err))
		}
	}
	return errors.Join(failures...)
}

func newBoard(view *state.View, runs []replaystore.Run, replayers []replaystore.Replayer) *board {
	b := &board{
		activity: view.State.Activity,
		running:  len(runs) > 0,
		passed:   make(map[string][]string, len(replayers)),
		replaced: make(chan struct{}),
	}
	for i := range runs {
		if runs[i].Lease == "" {
			b.unleased = append(b.unleased, roundOf(view, &runs[i]))
		}
	}
	for _, replayer := range replayers {
		b.passed[replayer.Name] = replayer.Readiness.Passed
	}
	return b
}
