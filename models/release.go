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

// ItemVersion is what one release did to one item.
type ItemVersion struct {
	Release Release `json:"release"`
	Before  *Item   `json:"before"`
	After   *Item   `json:"after"`
}
