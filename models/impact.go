package models

// Impact is a page of the features and registrations that a change affects, with counts of them all.
type Impact struct {
	// Sets are the first of the feature sets that it affects, the most worrying first. SetCount counts them all.
	Sets     []SetEffect `json:"featuresets"`
	SetCount int         `json:"featureset_count"`
	Page[Effect]
	Features      int `json:"features"`
	Registrations int `json:"registrations"`
	// KeyChanges counts the registrations that will build other ids. They come first.
	KeyChanges int `json:"key_changes"`
}

// Effect is what a change does to the reading of one feature or registration.
type Effect struct {
	Kind Kind  `json:"kind"`
	ID   int64 `json:"id"`
	// Item is as the change leaves it, or as it was if the change deletes it.
	Item *Item `json:"item"`
	// Through is the edited item that this one reads through, unless it is edited itself.
	Through    *Ref `json:"through,omitempty"`
	ChangesKey bool `json:"changes_key"`
	// Before and After are the reads of a sample key. Each is absent where the item does not exist.
	Before *Read `json:"before,omitempty"`
	After  *Read `json:"after,omitempty"`
}

// SetEffect is what a change does to one feature set.
type SetEffect struct {
	ID int64 `json:"id"`
	// Name, Team and Members are as the change leaves the set, or as it was if the change deletes it.
	Name    string `json:"name"`
	Team    string `json:"team"`
	Members int    `json:"members"`
	// Changed counts the members that stay, and will be read differently.
	Changed int `json:"changed"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
	// RenamedFrom is the name that its callers can no longer use.
	RenamedFrom string `json:"renamed_from,omitempty"`
	Deleted     bool   `json:"deleted,omitempty"`
}
