package demo

import (
	"context"
	"time"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// approveHastyMove leaves an approved move to a cluster that is only partly copied, for its replay to stop.
func (s *Story) approveHastyMove(ctx context.Context) error {
	change, err := s.openChange(ctx, episode{
		author: Owner,
		file:   "move-profiles",
		title:  "Move user profiles to the new cluster",
		reason: "The copy job reported success last night, and the old cluster goes on Friday.",
	})
	if err != nil {
		return err
	}
	s.HastyMove = change.ID
	review := models.Review{Version: change.Version, Comment: "A one-line change. Looks good."}
	_, err = s.Registry.Approve(ctx, state.As(Reviewer), change.ID, review)
	return err
}

// ReplayHastyMove asks for that change's verdict once a router has had traffic, and until it has joined the replays.
// The change was opened before any router ran, so nothing else would start its replay until a visitor looked.
func (s *Story) ReplayHastyMove(ctx context.Context, serving *Router) {
	select {
	case <-serving.warm:
	case <-ctx.Done():
		return
	}
	ticks := time.Tick(trafficInterval)
	for {
		replay, err := s.Replay.AwaitVerdict(ctx, state.As(Owner), s.HastyMove, state.Window{}, ctx.Done())
		if err != nil || replay.Verdict != models.ReplayUntested {
			return // after an error, the change's own page starts the replay
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
