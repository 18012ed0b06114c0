package models

import "time"

// ReplayVerdict is what a replay says of an item, of a feature set or of a whole change.
type ReplayVerdict string

// The verdicts.
const (
	ReplayDiffers  ReplayVerdict = "differs"
	ReplayPending  ReplayVerdict = "pending"
	ReplayUntested ReplayVerdict = "untested"
	ReplaySame     ReplayVerdict = "same"
)

// ReplayVerdicts lists the verdicts, the most worrying first. Several items have the first that any of them has.
func ReplayVerdicts() []ReplayVerdict {
	return []ReplayVerdict{ReplayDiffers, ReplayPending, ReplayUntested, ReplaySame}
}

// ReplayDifference is a way in which an item differs. An acceptance covers items and these, not counts.
type ReplayDifference string

// The differences.
const (
	DifferenceLost         ReplayDifference = "lost"
	DifferenceChanged      ReplayDifference = "changed"
	DifferenceFailed       ReplayDifference = "failed"
	DifferenceFindsNothing ReplayDifference = "finds_nothing" // of a new registration
	// DifferenceUntested is the lack of evidence, where a team's policy requires some, or a store's team has yet to
	// allow the replay.
	DifferenceUntested ReplayDifference = "untested"
)

// Replay is what routers found when they read their recent keys without a change and with it.
type Replay struct {
	Verdict ReplayVerdict `json:"verdict"`
	// The items come with the most worrying first.
	Page[ReplayItem]
	// Version is that of the change.
	Version int `json:"version"`
	// Counts has the number of items with each verdict.
	Counts map[ReplayVerdict]int `json:"counts"`
	// Summary is the verdict in one sentence.
	Summary Message `json:"summary"`
	// Advice says how the change could be tested, if it is untested.
	Advice Message `json:"advice,omitzero"`
	// Sets are the first [DefaultPageSize] of the feature sets that hold one of the items, the most worrying first.
	Sets      []ReplaySet `json:"sets"`
	TotalSets int         `json:"total_sets"`
	// CheckedAt is when the oldest of the items' verdicts was reached.
	CheckedAt time.Time `json:"checked_at,omitzero"`

	// Blocker says why the replay keeps the change from being published, if it does.
	Blocker Message `json:"blocker,omitzero"`
	// Exemption is set if the change ends an incident, so that no replay holds it.
	Exemption Exemption `json:"exemption,omitempty"`
	// Unaccepted stands for the differences that nobody has accepted, if there are any. See [Review.Unaccepted].
	Unaccepted  string             `json:"unaccepted,omitempty"`
	Acceptances []ReplayAcceptance `json:"acceptances"`
	// AwaitedTeams own stores that the authors may not read. Some items are replayed once one of them approves.
	AwaitedTeams []string        `json:"awaited_teams,omitempty"`
	Can          ReplayAbilities `json:"can"`
}

// ReplayItem is the verdict on a registration, or on a feature that is read without one.
type ReplayItem struct {
	Ref
	ReplayCounts
	Title       string             `json:"title"`
	Verdict     ReplayVerdict      `json:"verdict"`
	Differences []ReplayDifference `json:"differences,omitempty"`
	// Accepted is set if there are differences, and a reviewer has accepted them all.
	Accepted bool `json:"accepted,omitempty"`
	// Sentences say the verdict in words. There is at least one.
	Sentences []Message `json:"sentences"`
}

// ReplaySet is the verdict on those members of a feature set that a change affects.
type ReplaySet struct {
	ID      int64                 `json:"id"`
	Name    string                `json:"name"`
	Team    string                `json:"team"`
	Verdict ReplayVerdict         `json:"verdict"`
	Counts  map[ReplayVerdict]int `json:"counts"`
	// Sentences are about the first few of the members that have the set's verdict.
	Sentences []Message `json:"sentences"`
}

// ReplayAcceptance is a reviewer's reason for letting differences pass.
type ReplayAcceptance struct {
	By     string    `json:"by"`
	Reason string    `json:"reason"`
	Items  int       `json:"items"`
	At     time.Time `json:"at"`
}

// ReplayAbilities says what the person looking at a replay may do about it now.
type ReplayAbilities struct {
	// Repeat is for replaying the change again.
	Repeat bool `json:"repeat"`
	// Accept is for approving with a reason to accept the differences.
	Accept bool `json:"accept"`
	// Allow is for approving as a reviewer of one of the awaited teams.
	Allow bool `json:"allow"`
}
