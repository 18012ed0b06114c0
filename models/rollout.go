package models

import (
	"crypto/sha256"
	"encoding/binary"
	"strconv"
	"strings"
	"time"
)

// RolloutKind is a way for an approved change to reach the tables later.
type RolloutKind string

// The kinds.
const (
	RolloutCanary   RolloutKind = "canary"
	RolloutSchedule RolloutKind = "schedule"
)

// RolloutState says whether a rollout is going ahead.
type RolloutState string

// The states.
const (
	RolloutActive RolloutState = "active"
	// RolloutHalted is a canary that was aborted, or a schedule that was suspended.
	RolloutHalted RolloutState = "halted"
)

// Rollout is a change's canary or schedule. A change has at most one, until it is published, edited or closed.
type Rollout struct {
	ChangeID int64        `json:"change_id"`
	Title    string       `json:"title"`
	Kind     RolloutKind  `json:"kind"`
	State    RolloutState `json:"state"`
	// By is who started it. featreg publishes in that name, if the role is still held.
	By        string    `json:"by"`
	StartedAt time.Time `json:"started_at"`
	// DueAt is when it will be published. A canary has one only while its healthy time runs.
	DueAt  time.Time `json:"due_at,omitzero"`
	Staged bool      `json:"staged,omitempty"`
	// A schedule has an Audience only if it holds the rest of a promoted canary. Those routers serve it already.
	Audience
	PromoteAfterSeconds int64 `json:"promote_after_seconds,omitempty"`
	// Held is set while it waits for an admin to resume timed work after a restore.
	Held bool `json:"held,omitempty"`
	// LaterStage is set if it holds the rest of a staged publish.
	LaterStage bool `json:"later_stage,omitempty"`
	// Frozen names a freeze that holds when it is due. A schedule is then suspended, and a canary waits.
	Frozen Message `json:"frozen,omitzero"`
	// Reason says why it halted or, while it is active, why it was put off.
	Reason Message `json:"reason,omitzero"`

	// CanDismiss and Seen are set only in a list of rollouts, and are as in [RolloutDetail].
	CanDismiss bool `json:"can_dismiss,omitempty"`
	Seen       Seen `json:"seen,omitempty"`
}

// Audience is the routers that a canary is for: a percentage of those with some labels.
type Audience struct {
	Labels  Labels `json:"labels,omitempty"`
	Percent int    `json:"percent,omitempty"` // 0 is all of them
}

// IsEmpty reports whether the audience chooses no routers at all, as that of most schedules.
func (a Audience) IsEmpty() bool { return a.Percent == 0 && len(a.Labels) == 0 }

// Check returns why a canary cannot have the audience, or nil.
func (a Audience) Check() error {
	switch {
	case a.Percent < 0 || a.Percent > 100:
		return RefuseField("percent", "percent must be from 1 to 100")
	case a.IsEmpty():
		return RefuseField("labels", "a canary needs labels, a percentage or both")
	}
	return a.Labels.Check()
}

// Includes reports whether a router is in a change's audience. The answer is the same on
// every replica, a larger percentage only adds routers, and each change picks other routers.
func (a Audience) Includes(change int64, router RouterIdentity) bool {
	if router.Name == "" || !router.Labels.Include(a.Labels) {
		return false
	}
	sum := sha256.Sum256([]byte(strconv.FormatInt(change, 10) + "/" + router.Name))
	return a.Percent == 0 || int(binary.BigEndian.Uint32(sum[:])%100) < a.Percent
}

// Summary is the audience in a form that needs no translation, as in "zone=east 10%".
func (a Audience) Summary() string {
	words := a.Labels.Pairs()
	if a.Percent > 0 {
		words = append(words, strconv.Itoa(a.Percent)+"%")
	}
	return strings.Join(words, " ")
}

// NewCanary starts a change's canary, or gives a running one another audience.
type NewCanary struct {
	// Version, if given, must be the change's.
	Version int `json:"version,omitempty"`
	Audience
	// PromoteAfterSeconds publishes the change once its routers have served it that long. 0 leaves it to a person.
	PromoteAfterSeconds int64 `json:"promote_after_seconds,omitempty"`
	// Staged makes the promotion a staged publish.
	Staged bool `json:"staged,omitempty"`
}

// NewSchedule asks for a change to be published later.
type NewSchedule struct {
	// Version, if given, must be the change's.
	Version int       `json:"version,omitempty"`
	At      time.Time `json:"at"`
	Staged  bool      `json:"staged,omitempty"`
}

// Stage is one release of a staged publish.
type Stage struct {
	Kinds []Kind `json:"kinds"`
	Tally Tally  `json:"tally"`
}

// RolloutDetail is all the ways in which a change can be rolled out, and how far the chosen one has come.
type RolloutDetail struct {
	Rollout *Rollout `json:"rollout"`
	// Chosen counts a running canary's routers, and Serving those that have it. Routers lists the first few chosen.
	Chosen  int      `json:"chosen"`
	Serving int      `json:"serving"`
	Routers []Router `json:"routers"`
	// Evidence is what a running canary is judged by.
	Evidence *CanaryEvidence `json:"evidence,omitempty"`

	// Stages is empty unless the change can be published in more than one.
	Stages []Stage `json:"stages"`
	// StagingAdvice is set if publishing all at once would let a calling app ask for a feature that its router lacks.
	StagingAdvice Message `json:"staging_advice,omitzero"`
	// StagingGap is set if some reads would find nothing between two stages.
	StagingGap Message `json:"staging_gap,omitzero"`
	// NextStage is the change that holds the rest of one that was published in stages.
	NextStage             int64 `json:"next_stage,omitempty"`
	ReloadIntervalSeconds int64 `json:"reload_interval_seconds"`

	Can RolloutAbilities `json:"can"`
	// Seen, sent back as the parameter "seen", moves the change only while its version and rollout are these.
	Seen Seen `json:"seen,omitempty"`
}

// RolloutAbilities says what the person looking at a change may do about its rollout now.
type RolloutAbilities struct {
	Canary   bool `json:"canary"`
	Schedule bool `json:"schedule"`
	Stop     bool `json:"stop"`    // abort the canary, or cancel the schedule
	Dismiss  bool `json:"dismiss"` // clear an aborted canary or a suspended schedule away
}
