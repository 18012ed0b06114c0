package models

import "strings"

// AltersRead reports whether an item that is already published will be read differently, or not at all. That
// is what the teams that read through the item have a say in. Additions, words and the site's own columns alter
// no read. Every key of the JSON column does, a password included: featreg cannot know what a router makes of it.
func (e Edit) AltersRead() bool {
	if e.Before == nil {
		return false
	}
	if e.ChangesRead() {
		return true
	}
	// Putting drift back leaves the catalog as it is, but not what routers find in the table.
	return e.Drift != nil && !ReadAlike(e.Drift.Item, e.After)
}

// ReadAlike reports whether routers read two versions of an item in the same way. Either may be nil.
func ReadAlike(a, b *Item) bool {
	if a == nil || b == nil {
		return a == b
	}
	return !EditOf(a, b).ChangesRead()
}

// Exemption is why a team that reads through a change is only told of it, and not asked.
type Exemption string

// The exemptions. The last two end an incident, and so hold for every team.
const (
	ExemptLater      Exemption = "started_later"
	ExemptByPolicy   Exemption = "policy"
	ExemptNoReviewer Exemption = "no_reviewer"
	ExemptUpgrade    Exemption = "open_at_upgrade"
	ExemptAdoption   Exemption = "adopts_drift"
	ExemptRevert     Exemption = "recent_revert"
)

// Message says the exemption in words that can follow "because".
func (e Exemption) Message() Message {
	switch e {
	case ExemptLater:
		return Say("that began after this version entered review")
	case ExemptByPolicy:
		return Say("its policy says so")
	case ExemptNoReviewer:
		return Say("it has nobody who can approve")
	case ExemptUpgrade:
		return Say("the change was in review before featreg was upgraded")
	case ExemptAdoption:
		return Say("the change adopts drift")
	case ExemptRevert:
		return Say("the change reverts a release of the last day")
	}
	return Message{}
}

// Dependence is what one team reads through the items that a change alters.
type Dependence struct {
	// SetNames are the first few of its feature sets, and Sets counts them all.
	SetNames      []string `json:"set_names,omitempty"`
	Sets          int      `json:"sets"`
	Features      int      `json:"features"`
	Registrations int      `json:"registrations"`
	// Through is an altered item that they read through. ThroughOthers is set if there are more.
	Through       Ref  `json:"through"`
	ThroughOthers bool `json:"through_others,omitempty"`
}

// Message names the team's feature sets or, if it has none, counts what else it reads.
func (d Dependence) Message() Message {
	through := d.Through.Message()
	if d.ThroughOthers {
		through = Say("%s or another edited item", through)
	}
	names := strings.Join(d.SetNames, ", ")
	switch {
	case d.Sets == 1:
		return Say("its feature set %s reads through %s", names, through)
	case d.Sets > len(d.SetNames):
		return Say("its feature sets %s and %s more read through %s", names, d.Sets-len(d.SetNames), through)
	case d.Sets > 1:
		return Say("its feature sets %s read through %s", names, through)
	case d.Features == 1:
		return Say("one of its features reads through %s", through)
	case d.Features > 1:
		return Say("%s of its features read through %s", d.Features, through)
	case d.Registrations == 1:
		return Say("one of its registrations reads through %s", through)
	}
	return Say("%s of its registrations read through %s", d.Registrations, through)
}

// Consumer is a team that reads through what a change alters, and owns none of its items.
type Consumer struct {
	Team string `json:"team"`
	// OnlyTold is empty if the team is asked: it then gives one approval, and its freezes hold.
	OnlyTold  Exemption `json:"only_told,omitempty"`
	Approvers []string  `json:"approvers,omitempty"`
	// Overruled is set if an emergency publish went without the team's approval, or through its freeze.
	Overruled bool `json:"overruled,omitempty"`
	// Reads is as it was when the version entered review. NoLongerReads is set if all of that has gone since.
	Reads         Dependence `json:"reads"`
	NoLongerReads bool       `json:"no_longer_reads,omitempty"`
	// Why says in words why the team is asked, or only told.
	Why Message `json:"why"`
}

// IsAsked reports whether the change needs the team's approval.
func (c Consumer) IsAsked() bool { return c.OnlyTold == "" }

// IsAwaited reports whether the team is asked, and has not approved.
func (c Consumer) IsAwaited() bool { return c.IsAsked() && len(c.Approvers) == 0 }

// Consent counts the consumers of a change. For a draft they are those that it would have if it were submitted.
type Consent struct {
	Asked int `json:"asked"`
	// Approved counts those of the asked teams that have approved.
	Approved int `json:"approved"`
	Told     int `json:"told"`
	// Teams are the first few consumers: the reader's own, then those that have yet to approve.
	Teams []Consumer `json:"teams"`
}

// Total counts the consumers.
func (c Consent) Total() int { return c.Asked + c.Told }
