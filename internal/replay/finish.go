package replay

import (
	"context"
	"errors"
	"slices"

	"github.com/featreg/featreg/internal/database"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// errOvertaken rolls back the finish of a run that has moved on since it was looked at.
var errOvertaken = errors.New("the replay has moved on")

// advance ends a lease that has run out, or finishes a run that no router can add to. Every replica does this, and
// one of them wins.
func (s *Service) advance(
	ctx context.Context, c *state.Call, listed *replaystore.Run, replayers []replaystore.Replayer,
) error {
	if listed.Lease != "" {
		if listed.LeaseEndsAt > fromNow(0) {
			return nil
		}
		err := s.endLease(ctx, c, listed.ChangeID, &models.ReplayReport{Lease: listed.Lease})
		if models.CodeOf(err) == models.Gone {
			return nil
		}
		return err
	}
	p, err := s.progressOfID(c, listed.ChangeID)
	if err != nil {
		return err
	}
	if p.run == nil || p.run.Stamp != listed.Stamp || !p.isExhausted(replayers) {
		return nil
	}
	err = s.replica.Write(ctx, state.System(), func(tx *state.Tx) error {
		if tx.Catalog != c.Catalog {
			return errOvertaken
		}
		return s.finish(tx, listed, replayers)
	})
	if errors.Is(err, errOvertaken) {
		return nil
	}
	return err
}

// isExhausted reports whether every open subject has been offered to each router that it is worth waiting for.
func (p *progress) isExhausted(replayers []replaystore.Replayer) bool {
	open := slices.DeleteFunc(slices.Clone(p.plan.subjects), func(s *subject) bool { return !p.isOpen(s) })
	if len(open) == 0 {
		return true
	}
	onlyExtras := !slices.ContainsFunc(open, func(s *subject) bool { return !s.extra })
	round := roundOf(p.call.View, p.run)
	for _, replayer := range replayers {
		isAwaited := !onlyExtras || p.run.Router == "" || p.run.Router == replayer.Name
		if isAwaited && !slices.Contains(replayer.Readiness.Passed, round) {
			return false
		}
	}
	return true
}

// finish settles what is still open as untested, and acts on the verdict.
func (s *Service) finish(tx *state.Tx, listed *replaystore.Run, replayers []replaystore.Replayer) error {
	p, err := s.progressOfID(tx.Call, listed.ChangeID)
	if err != nil {
		return err
	}
	if p.run == nil {
		return errOvertaken
	}
	p.run.Running = false
	finished, err := replaystore.UpdateRunIf(tx.DB, replaystore.IfStamp(listed.Stamp), p.run, "running")
	if err != nil {
		return err
	}
	if !finished {
		return errOvertaken
	}
	untested := replaystore.Items{}
	for _, subject := range p.plan.subjects {
		if p.isOpen(subject) {
			item, _ := p.itemOf(subject)
			untested[subject.ref] = p.giveUp(subject, item, p.whyOpen(subject, replayers))
		}
	}
	if err := replaystore.SaveFindings(tx.DB, listed.ChangeID, untested); err != nil {
		return err
	}
	p, err = s.progressOf(tx.Call, p.change)
	if err != nil {
		return err
	}
	return s.announce(tx, p)
}

// whyOpen says why no router has settled a subject.
func (p *progress) whyOpen(s *subject, replayers []replaystore.Replayer) gap {
	if item, _ := p.itemOf(s); item.Round == p.run.Round && item.Gap != "" {
		return gap(item.Gap)
	}
	why := gapNoRouter
	for _, replayer := range replayers {
		readiness := &replayer.Readiness
		switch {
		case readiness.NotCurrentSince != 0:
			if why == gapNoRouter {
				why = gapNotCurrent
			}
		case canRead(readiness.SourceTypes, readiness.Understands, s):
			return gapNoTraffic
		default:
			why = gapNoStore
		}
	}
	return why
}

// giveUp settles an item for which this round has found no verdict.
func (p *progress) giveUp(s *subject, item replaystore.Item, why gap) replaystore.Item {
	item.SettledAt = database.MillisOf(p.call.Now)
	item.Tried = nil
	item.Round = ""
	// The routers that have the traffic may all be in the change's own canary, which judges it now.
	wasTested := item.Gap == "" && item.Counts.Keys > 0
	if wasTested && p.call.RunningCanary(p.change.ID) != nil {
		return item
	}
	// A difference stays until evidence clears it. For a deleted item, that nobody reads it any more is evidence.
	if differencesIn(s, item.Counts) == 0 && why != gapNoValues || s.isDeleted() && why == gapNoTraffic {
		item.Counts = models.ReplayCounts{}
	}
	item.Gap = string(why)
	item.Untested = !s.extra
	return item
}

// announce tells people what is new in a finished replay, and stops a rollout that it holds.
func (s *Service) announce(tx *state.Tx, p *progress) error {
	outcomes := p.outcomes()
	isUntested := func(o *outcome) bool { return o.verdict == models.ReplayUntested }
	differing := slices.DeleteFunc(holding(outcomes), isUntested)
	awaited := awaitedTeams(outcomes)
	told := p.run.Announced
	p.run.Announced = replaystore.Announced{Differences: digestOf(differing), Teams: awaited}
	if err := replaystore.UpdateRun(tx.DB, p.run, "announced"); err != nil {
		return err
	}
	untold := slices.DeleteFunc(slices.Clone(awaited), func(team string) bool {
		return slices.Contains(told.Teams, team)
	})
	if err := askToAllow(tx.Call, p, untold); err != nil {
		return err
	}
	if len(differing) == 0 {
		return nil
	}
	if p.run.Announced.Differences != told.Differences {
		err := notify.EnqueueForChange(tx.Call, p.change, models.TopicReplayDiffers, firstOf(differing))
		if err != nil {
			return err
		}
	}
	holds, err := s.holds(tx.Call, p.change)
	if err != nil || !holds {
		return err
	}
	return s.hooks.Differed(tx, p.change, whyHeld(differing))
}

// askToAllow asks the reviewers of some teams for the approval that a replay waits for.
func askToAllow(c *state.Call, p *progress, teams []string) error {
	if len(teams) == 0 || p.change.Status != models.InReview {
		return nil
	}
	why := models.Say("it reads a store of yours that its authors may not read, so its replay waits for your approval")
	return notify.Enqueue(c, models.Notification{
		Topic:    models.TopicReviewRequested,
		Teams:    teams,
		People:   p.change.Authors,
		Title:    p.change.Title,
		Detail:   why.Phrase(),
		ChangeID: p.change.ID,
		Status:   c.ChangeStatus(p.change),
		Tally:    p.change.Tally,
	})
}
