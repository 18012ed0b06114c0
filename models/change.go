package models

import (
	"slices"
	"time"
)

// Status is where a change is in its life. docs/changes.md draws the states.
type Status string

// The statuses.
const (
	Draft     Status = "draft"
	InReview  Status = "in_review"
	Approved  Status = "approved"
	Published Status = "published"
	Rejected  Status = "rejected"
	Withdrawn Status = "withdrawn"
)

// OpenStatuses lists the statuses of a change that is on its way to being published.
func OpenStatuses() []Status { return []Status{Draft, InReview, Approved} }

// IsOpen reports whether the status is one of [OpenStatuses].
func (s Status) IsOpen() bool { return slices.Contains(OpenStatuses(), s) }

// Label names the status in words.
func (s Status) Label() Message {
	return map[Status]Message{
		Draft:     Say("a draft"),
		InReview:  Say("in review"),
		Approved:  Say("approved"),
		Published: Say("published"),
		Rejected:  Say("rejected"),
		Withdrawn: Say("withdrawn"),
	}[s]
}

// Origin says how a change or release came about.
type Origin string

// The origins. The last two are releases that featreg makes itself, without a change.
const (
	OriginEdit     Origin = "edit"
	OriginImport   Origin = "import"
	OriginRevert   Origin = "revert"
	OriginDrift    Origin = "drift"
	OriginAdoption Origin = "adoption"
	OriginColumns  Origin = "columns" // the site added or dropped a column
)

// Change is a set of edits on its way through review.
type Change struct {
	ID int64 `json:"id"`
	// Version rises with every edit. A review names the version that it saw.
	Version     int      `json:"version"`
	Status      Status   `json:"status"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Standing    Standing `json:"standing"`
	Origin      Origin   `json:"origin"`
	Author      string   `json:"author"`
	// Authors is everyone who wrote any version. None of them may approve.
	Authors   []string `json:"authors"`
	Approvers []string `json:"approvers"` // of this version
	Teams     []string `json:"teams"`
	// RiskyTeams are those of Teams in which it deletes an item or alters what one reads.
	RiskyTeams []string  `json:"risky_teams"`
	Tally      Tally     `json:"tally"`
	Revision   int64     `json:"revision,omitempty"` // once published
	CreatedAt  time.Time `json:"created_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	// AskedOf is set in the list of what awaits a reviewer. It names a few of that person's own teams whose
	// approval the change needs because they read through it.
	AskedOf []string `json:"asked_of,omitempty"`
}

// Proposal is the content of a new change, or the new content of an old one.
type Proposal struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	Ops         []Op   `json:"ops"`
	// Draft saves the change without asking for review, even if checks fail.
	Draft bool `json:"draft,omitempty"`
}

// Amendment edits a change. Ops replace the change's operations unless Merge is set.
type Amendment struct {
	Version     int     `json:"version"`
	Title       string  `json:"title,omitempty"`       // empty keeps it
	Description *string `json:"description,omitempty"` // nil keeps it
	Ops         []Op    `json:"ops,omitzero"`          // nil keeps them
	// Merge applies Ops on top of what the change already does.
	Merge bool `json:"merge,omitempty"`
	// Drop takes items out of the change.
	Drop []Ref `json:"drop,omitempty"`
}

// Review is a verdict on one version of a change.
type Review struct {
	Version int    `json:"version"`
	Comment string `json:"comment,omitempty"`
	// Accept, in an approval, is the reviewer's reason for accepting a replay that differs.
	Accept string `json:"accept,omitempty"`
	// Unaccepted, if given, must be [Replay.Unaccepted], so that only what the reviewer saw is accepted.
	Unaccepted string `json:"unaccepted,omitempty"`
}

// Publication asks for a change to be published.
type Publication struct {
	// Version, if given, must be the change's.
	Version int `json:"version,omitempty"`
	// Emergency publishes without approval, or through a freeze. It takes an admin and a Reason.
	Emergency bool   `json:"emergency,omitempty"`
	Reason    string `json:"reason,omitempty"`
	// Staged publishes only the change's first [Stage] now, and each other a reload interval later.
	Staged bool `json:"staged,omitempty"`
}

// Plan is what some operations would do to the published catalog.
type Plan struct {
	Revision int64     `json:"revision"`
	Edits    []Edit    `json:"edits"`
	Checks   []Problem `json:"checks"`
	// Seen, sent back as the parameter "seen", opens the change only if it still does this.
	Seen Seen `json:"seen,omitempty"`
}

// TeamApproval is how far one team's review of a change has come.
type TeamApproval struct {
	Team      string   `json:"team"`
	Needed    int      `json:"needed"`
	Approvers []string `json:"approvers"`
	// Consumer is set if the team owns none of the items, and is asked because it reads through them.
	Consumer bool `json:"consumer,omitempty"`
}

// Met reports whether the team has approved.
func (a TeamApproval) Met() bool { return len(a.Approvers) >= a.Needed }

// Abilities says what the person looking at a change may do to it now.
type Abilities struct {
	Edit             bool `json:"edit"`
	Submit           bool `json:"submit"`
	Review           bool `json:"review"`
	Withdraw         bool `json:"withdraw"`
	Publish          bool `json:"publish"`
	PublishEmergency bool `json:"publish_emergency"`
}

// ChangeDetail is a change with everything that a reviewer needs. Secrets are masked.
type ChangeDetail struct {
	Change
	Edits     []Edit     `json:"-"`
	Checks    []Problem  `json:"checks"`
	Conflicts []Conflict `json:"conflicts"`
	// Approvals has the change's own teams, then up to [MaxPageSize] consumers: first those that have yet to approve.
	Approvals []TeamApproval `json:"approvals"`
	Consent   Consent        `json:"consent"`
	Consumers []Consumer     `json:"-"`
	// Blockers says what stands between an open change and publishing.
	Blockers []Message `json:"blockers"`
	Can      Abilities `json:"can"`
}

// EventType is something that can happen to a change.
type EventType string

// The events.
const (
	EventCreated   EventType = "created"
	EventEdited    EventType = "edited"
	EventRebased   EventType = "rebased"
	EventSubmitted EventType = "submitted"
	EventCommented EventType = "commented"
	EventApproved  EventType = "approved"
	EventRejected  EventType = "rejected"
	EventWithdrawn EventType = "withdrawn"
	EventPublished EventType = "published"
	EventEmergency EventType = "emergency_published"
	// EventAccepted is a reviewer accepting the differences of a replay. Its comment is the reason.
	EventAccepted EventType = "accepted"
	// EventSignedOff is the review, after the fact, of an emergency publish.
	EventSignedOff EventType = "signed_off"

	EventCanaryStarted EventType = "canary_started"
	EventCanaryAborted EventType = "canary_aborted"
	// EventDismissed clears an aborted canary away.
	EventDismissed   EventType = "dismissed"
	EventScheduled   EventType = "scheduled"
	EventUnscheduled EventType = "unscheduled"
	EventDelayed     EventType = "delayed"
	EventSuspended   EventType = "suspended"
	// EventSplit is in both changes that a staged publish leaves. Its comment names the other.
	EventSplit EventType = "split"
)

// ChangeEvent is one entry in a change's conversation.
type ChangeEvent struct {
	ID      int64     `json:"id"`
	Type    EventType `json:"type"`
	Actor   string    `json:"actor"`
	Version int       `json:"version"`
	Comment string    `json:"comment,omitempty"`
	At      time.Time `json:"at"`
}
