package models

import "time"

// How long an item's series is kept.
const (
	HealthMinutesKept = 6 * time.Hour
	HealthHoursKept   = 30 * 24 * time.Hour
	// HealthWindow is how far back an item's recent reads go.
	HealthWindow = 5 * time.Minute
)

// HealthState sums up how an item's reads are going.
type HealthState string

// The states.
const (
	// HealthUnwell is for a feature or a registration whose reads are worse than its own past, and for the
	// data source and the sets of one.
	HealthUnwell HealthState = "unwell"
	// HealthSteady does not say that the item finds much, only that it is read and has not got worse.
	HealthSteady  HealthState = "steady"
	HealthUnknown HealthState = "unknown" // too few reads in the last [HealthWindow]
)

// HealthSummary is how an item is doing now.
type HealthSummary struct {
	State HealthState `json:"state"`
	// Recent is the reads of the last [HealthWindow].
	Recent Outcomes `json:"recent"`
}

// HealthStep is the length of a point of a series.
type HealthStep string

// The steps.
const (
	ByMinute HealthStep = "minute"
	ByHour   HealthStep = "hour"
)

// ItemHealth is an item's reads over time, with what may explain them.
type ItemHealth struct {
	Kind Kind  `json:"kind"`
	ID   int64 `json:"id"`
	HealthSummary
	// Unwell has the item itself, or the first of a source's or a set's items that are unwell.
	Unwell []Unwell `json:"unwell"`

	By    HealthStep `json:"by"`
	From  time.Time  `json:"from"`
	Until time.Time  `json:"until"`
	// Points has the minutes or hours in which it was read, and Marks what touched it. Both start with the oldest.
	Points []HealthPoint `json:"points"`
	Marks  []HealthMark  `json:"marks"`
}

// HealthPoint is the reads of the minute or hour that starts at At.
type HealthPoint struct {
	At time.Time `json:"at"`
	Outcomes
}

// HealthMark is a release or drift that changed how an item is read.
type HealthMark struct {
	// At is when it was published, or when the drift was found.
	At time.Time `json:"at"`
	// Revision and Title are the release's. Drift has neither.
	Revision int64  `json:"revision,omitempty"`
	Title    string `json:"title,omitempty"`
	Drift    bool   `json:"drift,omitempty"`
	// Item is the one that was edited, or one of them. It may be upstream.
	Item Ref `json:"item"`
}

// Unwell is a feature or a registration whose reads have left their own past.
type Unwell struct {
	Kind     Kind   `json:"kind"`
	ID       int64  `json:"id"`
	Title    string `json:"title"`
	Team     string `json:"team"`
	SourceID int64  `json:"source_id,omitempty"`
	// Sets names the feature sets that read it.
	Sets  []string  `json:"sets"`
	Since time.Time `json:"since"`
	// Outcome is the one that became more common. Before and After are its shares of the reads, from 0 to 1.
	Outcome ReadOutcome `json:"outcome"`
	Before  float64     `json:"before"`
	After   float64     `json:"after"`
	Message Message     `json:"message"`
	// Suspect is nil if nothing had touched it lately.
	Suspect *HealthMark `json:"suspect,omitempty"`
}

// Ref names the item.
func (u *Unwell) Ref() Ref { return Ref{Kind: u.Kind, ID: u.ID} }

// CanaryVerdict is what the reads of a canary's routers come to.
type CanaryVerdict string

// The verdicts.
const (
	CanaryWorse    CanaryVerdict = "worse" // it is about to be aborted
	CanaryWaiting  CanaryVerdict = "waiting"
	CanaryNotWorse CanaryVerdict = "not_worse"
	CanaryTimeOnly CanaryVerdict = "time_only" // no reads can be judged
)

// CanaryEvidence is what a running canary is judged by.
type CanaryEvidence struct {
	Verdict CanaryVerdict `json:"verdict"`
	// Message says why, and what promotion is waiting for.
	Message Message `json:"message"`
}

// AllowsPromotion reports whether the canary may promote itself once its time is up.
func (e CanaryEvidence) AllowsPromotion() bool {
	return e.Verdict == CanaryNotWorse || e.Verdict == CanaryTimeOnly
}
