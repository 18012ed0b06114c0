package models

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Limits on timed work.
const (
	MaxHealthyTime   = 7 * 24 * time.Hour
	MaxScheduleAhead = 366 * 24 * time.Hour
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
	// Reason says why it halted or, while it is active, why it was put off.
	Reason Message `json:"reason,omitzero"`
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
}

// RolloutAbilities says what the person looking at a change may do about its rollout now.
type RolloutAbilities struct {
	Canary   bool `json:"canary"`
	Schedule bool `json:"schedule"`
	Stop     bool `json:"stop"` // abort the canary, or cancel the schedule
}

// Stages splits edits so that, whichever of a router and a calling app reloads first, no
// registration points to a feature that the router lacks: sources and features come
// first, then registrations, then the deletes of features and sources.
func Stages(edits []Edit) [][]Edit {
	stages := make([][]Edit, 3)
	var unseen []Edit
	for _, edit := range edits {
		switch {
		case !edit.TouchesRow():
			unseen = append(unseen, edit)
		case edit.Kind == Registration:
			stages[1] = append(stages[1], edit)
		case edit.After != nil:
			stages[0] = append(stages[0], edit)
		default:
			stages[2] = append(stages[2], edit)
		}
	}
	if stages = slices.DeleteFunc(stages, func(stage []Edit) bool { return stage == nil }); len(stages) < 2 {
		return [][]Edit{edits}
	}
	stages[len(stages)-1] = append(stages[len(stages)-1], unseen...)
	return stages
}

// StageOf describes the edits of one stage.
func StageOf(edits []Edit) Stage {
	kinds := Kinds()
	absent := func(kind Kind) bool { return !slices.ContainsFunc(edits, func(e Edit) bool { return e.Kind == kind }) }
	return Stage{Kinds: slices.DeleteFunc(kinds[:], absent), Tally: TallyOf(edits)}
}

// StagingAdvice says why edits should be published in stages, or nothing.
func StagingAdvice(edits []Edit, site Assumptions) Message {
	comesOrGoes := map[Ref]bool{}
	for _, edit := range edits {
		if edit.Kind == Feature && (edit.Before == nil || edit.After == nil) {
			comesOrGoes[edit.Ref()] = true
		}
	}
	featureOf := func(registration *Item) (Ref, bool) {
		if registration == nil || registration.Kind != Registration {
			return Ref{}, false
		}
		feature, ok := registration.Parent(site)
		return feature, ok && comesOrGoes[feature]
	}
	for _, edit := range edits {
		if feature, ok := featureOf(edit.After); ok && edit.TouchesRow() {
			return Say("a calling app may load %s before its router has %s", edit.Ref(), feature)
		}
		if feature, ok := featureOf(edit.Before); ok && edit.TouchesRow() {
			return Say("a router may drop %s while a calling app still has %s", feature, edit.Ref())
		}
	}
	return Message{}
}
