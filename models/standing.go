package models

// Standing is how a change stands now. It is the change's [Status], except that an approved change which is
// on its way, or held up, says so. It is worked out for each request, and never stored.
type Standing string

// The standings that are not a [Status].
const (
	StandingScheduled Standing = "scheduled"
	StandingCanary    Standing = "canary"
	// StandingStaged is the rest of a staged publish, which waits for its time.
	StandingStaged    Standing = "staged"
	StandingSuspended Standing = "suspended"
	StandingAborted   Standing = "aborted"
	// StandingOnHold is a schedule or a canary that waits for an admin after a restore.
	StandingOnHold Standing = "on_hold"
	// StandingOutdated is a change whose items have been published again, or edited with SQL, since it was written.
	StandingOutdated Standing = "outdated"
	// StandingFrozen is a change that a freeze holds now or, if it is scheduled, at its time.
	StandingFrozen       Standing = "frozen"
	StandingHeldByReplay Standing = "held_by_replay"
)

// Label names the standing in words that follow "it is".
func (s Standing) Label() Message {
	switch s {
	case StandingScheduled:
		return Say("scheduled")
	case StandingCanary:
		return Say("in a canary")
	case StandingStaged:
		return Say("a stage that waits for its time")
	case StandingSuspended:
		return Say("approved, but its schedule is suspended")
	case StandingAborted:
		return Say("approved, but its canary was aborted")
	case StandingOnHold:
		return Say("on hold after a restore")
	case StandingOutdated:
		return Say("approved, but outdated")
	case StandingFrozen:
		return Say("approved, but held by a freeze")
	case StandingHeldByReplay:
		return Say("approved, but held by its replay")
	}
	return Status(s).Label()
}

// Standing is that of the rollout's change.
func (r Rollout) Standing() Standing {
	halted := r.State == RolloutHalted
	switch {
	case r.Held:
		return StandingOnHold
	case r.Kind == RolloutCanary && halted:
		return StandingAborted
	case r.Kind == RolloutCanary:
		return StandingCanary
	case halted:
		return StandingSuspended
	case !r.Frozen.IsZero():
		return StandingFrozen
	case r.LaterStage:
		return StandingStaged
	}
	return StandingScheduled
}
