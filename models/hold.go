package models

import "time"

// Hold keeps a restored registry from acting by itself. The backup cannot know what was
// withdrawn since it was taken, so timed work and notifications wait until an admin resumes them.
type Hold struct {
	Held  bool      `json:"held"`
	Since time.Time `json:"since,omitzero"`
	// Rollouts are the schedules, later stages and canaries that wait, oldest first.
	Rollouts []Rollout   `json:"rollouts"`
	Queues   []HeldQueue `json:"queues"`
	// Seen names this list of what waits, for [Resumption].
	Seen string `json:"seen,omitempty"`
}

// HeldQueue is an endpoint that has notifications waiting.
type HeldQueue struct {
	EndpointID int64  `json:"endpoint_id"`
	Name       string `json:"name"`
	// URL is masked after its host.
	URL string `json:"url"`
	// Disabled is set if the endpoint is turned off, so that its queue waits after the hold too.
	Disabled bool `json:"disabled,omitempty"`
	Pending  int  `json:"pending"`
}

// Resumption ends a hold. What it does not drop goes ahead.
type Resumption struct {
	// Seen, if given, must be the hold's: nothing may have joined or left the list since it was read.
	Seen string `json:"seen,omitempty"`
	// DropChanges are the changes whose schedule is suspended, or whose canary is aborted. They stay approved.
	DropChanges []int64 `json:"drop_changes,omitempty"`
	// DropQueues are the endpoints whose waiting notifications are not sent. They stay in the log, as failed.
	DropQueues []int64 `json:"drop_queues,omitempty"`
}
