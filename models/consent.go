package models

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

// Dependence is what one team reads through the items that a change alters.
type Dependence struct {
	// SetNames are the first few of its feature sets, and Sets counts them all.
	SetNames      []string `json:"set_names,omitempty"`
	Sets          int      `json:"sets"`
	Features      int      `json:"features"`
	Registrations int      `json:"registrations"`
	// Through is the first of the altered items that they read through.
	Through Ref `json:"through"`
}
