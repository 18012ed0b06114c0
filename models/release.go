package models

import "time"

// Release is a published change.
type Release struct {
	Revision  int64     `json:"revision"`
	ChangeID  int64     `json:"change_id,omitempty"`
	Title     string    `json:"title"`
	Origin    Origin    `json:"origin"`
	Authors   []string  `json:"authors"`
	Approvers []string  `json:"approvers"`
	Publisher string    `json:"publisher"`
	Teams     []string  `json:"teams"`
	Tally     Tally     `json:"tally"`
	At        time.Time `json:"at"`
	// MetadataOnly is set if no table row and no feature set changed, so routers have nothing to load.
	MetadataOnly bool `json:"metadata_only"`

	// EmergencyReason is set if it was published without approval, or through a freeze or another gate.
	EmergencyReason string `json:"emergency_reason,omitempty"`
	// Flagged is set on an emergency release until someone else signs it off.
	Flagged     bool   `json:"flagged"`
	SignedOffBy string `json:"signed_off_by,omitempty"`
}

// MaxUpstreamEdits is how many edits of other items an [ItemVersion] holds.
const MaxUpstreamEdits = 10

// ItemVersion is what one release did to one item.
type ItemVersion struct {
	Release Release `json:"release"`
	Before  *Item   `json:"before"`
	After   *Item   `json:"after"`
	// Upstream has the first of the release's edits to what the item read through, if those were asked for.
	// Before and After are both nil if it edited only those.
	Upstream      []Edit `json:"upstream,omitempty"`
	UpstreamTotal int    `json:"upstream_total,omitempty"`
}

// IsOwn reports whether the release edited the item itself.
func (v ItemVersion) IsOwn() bool { return v.Before != nil || v.After != nil }

// Edit is that of the item itself. There must be one.
func (v ItemVersion) Edit() Edit { return EditOf(v.Before, v.After) }
