package client

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/models"
)

const (
	replayWait = 15 * time.Second
	// leaseGap keeps a router that was called, and given nothing, from asking without a pause.
	leaseGap = 50 * time.Millisecond
	// oldRegistryPause is how often a router looks whether its registry has been upgraded to one with replays.
	oldRegistryPause = time.Minute
)

// Replayer reads a router's recent keys without a change and with it. docs/replay-protocol.md says how.
type Replayer interface {
	// Offer says what it can reproduce now. The follower adds the router's name and cursor.
	Offer() models.ReplayOffer
	Replay(ctx context.Context, work *models.ReplayWork) models.ReplayReport
}

func (f *Follower) keepReplaying(ctx context.Context) {
	if f.opts.Replayer == nil {
		return
	}
	select {
	case <-f.ready:
	case <-ctx.Done():
	}
	pauses := newFollowerPauses()
	for ctx.Err() == nil {
		err := f.replayWhenCalled(ctx)
		switch {
		case err == nil || ctx.Err() != nil:
			pauses.Reset()
		case models.CodeOf(err) == models.NotFound:
			sleep(ctx, oldRegistryPause)
		default:
			f.log.WarnContext(ctx, "cannot take part in replays; trying again", "error", err)
			sleep(ctx, retryAfter(err)+pauses.NextBackOff())
		}
	}
}

// replayWhenCalled waits for work, and does all that the router is then given.
func (f *Follower) replayWhenCalled(ctx context.Context) error {
	waiting, cancel := context.WithTimeout(ctx, feedTimeout)
	defer cancel()
	called, err := f.client.AwaitReplayWork(waiting, f.id.Name, replayWait)
	if err != nil || !called {
		return err
	}
	for {
		worked, err := f.replayOnePiece(ctx)
		if err != nil {
			return err
		}
		if !worked {
			sleep(ctx, leaseGap)
			return nil
		}
	}
}

func (f *Follower) replayOnePiece(ctx context.Context) (worked bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, feedTimeout)
	defer cancel()
	offer := f.opts.Replayer.Offer()
	offer.Router = f.id.Name
	offer.Cursor = f.Current().Cursor.String()
	work, err := f.client.LeaseReplayWork(ctx, offer)
	if err != nil {
		return false, fmt.Errorf("ask for work: %w", err)
	}
	if work.Lease == "" {
		return false, nil
	}
	report := f.opts.Replayer.Replay(ctx, work)
	if ctx.Err() != nil {
		return false, ctx.Err() // its reads were cut short, and would count as failures
	}
	err = f.client.ReportReplayWork(ctx, report)
	if err != nil && models.CodeOf(err) != models.Gone { // gone if the change was edited meanwhile
		return false, fmt.Errorf("report the counts: %w", err)
	}
	return true, nil
}
