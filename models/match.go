package models

// MatchedBy says how a file's row found its item.
type MatchedBy string

// The ways in which a row finds its item.
const (
	ByID      MatchedBy = "id"
	ByName    MatchedBy = "name"
	ByContent MatchedBy = "content"
	Unmatched MatchedBy = "none" // so the item is new
)

// MaxListedMatches is how many rows a plan lists with their items.
const MaxListedMatches = 10_000

// Match says which item a row of a file stands for.
type Match struct {
	Place Place     `json:"place"`
	Kind  Kind      `json:"kind"`
	ID    int64     `json:"id"`
	By    MatchedBy `json:"by" enum:"id,name,content,none"`
	// Reused is set if the item stays as it is, whatever else the row says.
	Reused bool `json:"reused,omitempty"`
	// FileID is the id that the item has in the registry that the file came from, if that is another one.
	FileID int64 `json:"file_id,omitempty"`
}

// Ref names the item.
func (m Match) Ref() Ref { return Ref{Kind: m.Kind, ID: m.ID} }

// IsPlain reports whether the row is what it seems: the item with its id, or a new one.
func (m Match) IsPlain() bool { return (m.By == ByID || m.By == Unmatched) && m.FileID == 0 }

// How says in words how the item was found, and what becomes of it.
func (m Match) How() Message {
	how := Say("new item")
	switch m.By {
	case ByID:
		how = Say("by id")
	case ByName:
		how = Say("by name")
	case ByContent:
		how = Say("by content")
	}
	if m.FileID != 0 {
		how = Say("%s; its id in the file is %s", how, m.FileID)
	}
	if m.Reused {
		how = Say("%s; reused as it is", how)
	}
	return how
}

// MatchTally counts the items of some files by how they were found.
type MatchTally struct {
	ByID      int `json:"id"`
	ByName    int `json:"name"`
	ByContent int `json:"content"`
	Unmatched int `json:"none"`
}

// Add counts one more item.
func (t *MatchTally) Add(by MatchedBy) {
	switch by {
	case ByID:
		t.ByID++
	case ByName:
		t.ByName++
	case ByContent:
		t.ByContent++
	case Unmatched:
		t.Unmatched++
	}
}

// Total counts all the items.
func (t MatchTally) Total() int { return t.ByID + t.ByName + t.ByContent + t.Unmatched }
