package replay

import (
	"slices"

	"github.com/featreg/featreg/internal/replay/replaystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// This file is what the registry calls, under the lock on the state, as a change goes through review.

// Follow does to a change's replay what an event calls for. A publish leaves it running, so that an emergency
// gets its verdict too.
func (s *Service) Follow(c *state.Call, change *store.Change, event models.EventType) error {
	if !matters(c, change) {
		return nil
	}
	switch event {
	case models.EventCreated, models.EventSubmitted, models.EventEdited, models.EventRebased:
		return restart(c, change)
	case models.EventCanaryAborted:
		if len(change.Approvers) == 0 { // the canary failed, which voids acceptances as it does approvals
			return restart(c, change)
		}
	case models.EventRejected, models.EventWithdrawn:
		return replaystore.UpdateRun(c.DB, &replaystore.Run{ChangeID: change.ID}, "running", "lease")
	case models.EventApproved:
		return s.startAllowed(c, change)
	default:
	}
	return nil
}

// restart forgets what was found and accepted.
func restart(c *state.Call, change *store.Change) error {
	if change.Status != models.InReview {
		return replaystore.DeleteRun(c.DB, change.ID)
	}
	run := &replaystore.Run{
		ChangeID: change.ID, Version: change.Version, Round: store.NewStamp(), Running: c.HasReplayers,
	}
	return replaystore.ReplaceRun(c.DB, run)
}

// startAllowed replays what was waiting for the approval that has just been given.
func (s *Service) startAllowed(c *state.Call, change *store.Change) error {
	if !c.HasReplayers {
		return nil
	}
	now, err := s.progressOf(c, change)
	if err != nil {
		return err
	}
	unapproved := *change
	unapproved.Approvers = slices.DeleteFunc(slices.Clone(change.Approvers), func(name string) bool {
		return name == c.Actor.Name
	})
	earlier, err := s.progressWith(c, &unapproved, now.run, now.items)
	if err != nil {
		return err
	}
	isAllowed := func(s *subject) bool {
		return now.isOpen(s) && now.awaitedBy(s) == nil && earlier.awaitedBy(s) != nil
	}
	if !slices.ContainsFunc(now.plan.subjects, isAllowed) {
		return nil
	}
	return now.renew(replaystore.Cutoffs{})
}

// MayAllow reports whether the actor may approve a change because its replay waits for one of their teams.
func (s *Service) MayAllow(c *state.Call, change *store.Change) (bool, error) {
	if !c.HasReplayers || change.Status != models.InReview {
		return false, nil
	}
	p, err := s.progressOf(c, change)
	if err != nil {
		return false, err
	}
	return s.mayAllow(c, change, awaitedTeams(p.outcomes())), nil
}

func (s *Service) mayAllow(c *state.Call, change *store.Change, awaited []string) bool {
	return len(awaited) > 0 && s.hooks.MayReviewFor(c, change, awaited) == nil
}

// maxAcceptances is how many a run lists. The change's conversation has them all.
const maxAcceptances = 20

// Accept lets the differences that a change's replay has now pass, whatever their counts become. It reports whether
// there were any. The actor may review the change.
func (s *Service) Accept(c *state.Call, change *store.Change, review models.Review) (bool, error) {
	if !matters(c, change) {
		return false, nil
	}
	p, err := s.progressOf(c, change)
	if err != nil {
		return false, err
	}
	if p.canRun() && p.needsRenewal(replaystore.Cutoffs{}) {
		return false, errPending()
	}
	held := holding(p.outcomes())
	if len(held) == 0 {
		return false, nil
	}
	if review.Unaccepted != "" && review.Unaccepted != digestOf(held) {
		return false, models.Refuse(models.Conflicting, "the replay has other differences now; look at it again")
	}

	if err := p.ensureRun(); err != nil {
		return false, err
	}
	acceptance := models.ReplayAcceptance{By: c.Actor.Name, Reason: review.Accept, Items: len(held), At: c.Now}
	all := slices.Concat(p.run.Acceptances, []models.ReplayAcceptance{acceptance})
	p.run.Acceptances = all[max(len(all)-maxAcceptances, 0):]
	if err := replaystore.UpdateRun(c.DB, p.run, "acceptances"); err != nil {
		return false, err
	}
	accepted := replaystore.Items{}
	for _, o := range held {
		accepted[o.ref] = replaystore.Item{Accepted: o.item.Accepted | int(o.differences)}
	}
	return true, replaystore.SaveAccepted(c.DB, change.ID, accepted)
}

// CarryOver gives the later stages of a change what was accepted of the whole. They are replayed when they are due.
func (s *Service) CarryOver(c *state.Call, whole, rest *store.Change) error {
	if !matters(c, whole) {
		return nil
	}
	run, items, err := s.stored(c, whole)
	if err != nil || run == nil {
		return err
	}
	next := &replaystore.Run{ChangeID: rest.ID, Version: rest.Version, Acceptances: run.Acceptances}
	if err := replaystore.ReplaceRun(c.DB, next); err != nil {
		return err
	}
	accepted := replaystore.Items{}
	for ref, item := range items {
		if item.Accepted != 0 {
			accepted[ref] = replaystore.Item{Accepted: item.Accepted}
		}
	}
	return replaystore.SaveAccepted(c.DB, rest.ID, accepted)
}
