package models

// Search is what one query finds among all kinds.
type Search struct {
	// Kinds holds only the kinds with hits, the one with the best hit first.
	Kinds []Hits `json:"kinds"`
	// Keys are the registrations that could have built the query, taken as a store key.
	Keys KeyMatches `json:"keys"`
}

// Hits are the best of the items of one kind that match a query.
type Hits struct {
	Kind  Kind    `json:"kind"`
	Items []*Item `json:"items"`
	Total int     `json:"total"`
}

// KeyMatches are the likeliest of the registrations that could have built a store key.
type KeyMatches struct {
	Items []KeyMatch `json:"items"`
	Total int        `json:"total"`
}

// KeyMatch is a registration, with the request from which it builds a store key.
type KeyMatch struct {
	Registration *Item    `json:"registration"`
	Input        KeyInput `json:"input"`
	Read         Read     `json:"read"`
}

// Likeness is what is known of a feature that is about to be added. Any part may be missing.
type Likeness struct {
	Name, Description string
	SourceID          int64
	Field             string
}

// LookAlike is a published feature that resembles a [Likeness].
type LookAlike struct {
	Feature *Item   `json:"feature"`
	Reason  Message `json:"reason"`
}

// Sketch asks what a registration would read, whether or not it is published. Each value
// has an item's shape and goes on top of the published item whose id it holds, if any.
// A feature or a source that is left out is the published one that is referred to.
type Sketch struct {
	Registration Object   `json:"registration"`
	Feature      Object   `json:"feature,omitempty"`
	Datasource   Object   `json:"datasource,omitempty"`
	Input        KeyInput `json:"input"`
}
