package editor

import (
	"fmt"
	"hash/crc32"

	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/members"
	"github.com/featreg/featreg/views/ui"
)

// MemberEditor is the part of a feature set's form that edits its members.
type MemberEditor struct {
	// Rows is a page of the members.
	Rows ui.Paged[members.Member]
	// Pressed is the button that was pressed last. Without scripts, it takes the focus on the new page.
	Pressed MemberButton

	Query string
	// Offers are the first of the registrations that match Query, and Matches counts them all.
	Offers  []members.Member
	Matches int

	// Pasted is the text that has not been added yet. Clear counts its entries that stand for one registration.
	Pasted string
	Clear  int
	// Doubts are the first of its other entries, and DoubtCount counts them all.
	Doubts     []Doubt
	DoubtCount int
	// Refusal says why nothing could be added, or is nil.
	Refusal *models.Error
}

// Doubt is a pasted name or id that stands for no registration, or for several.
type Doubt struct {
	Text       string
	Why        models.Message
	Candidates []members.Member
}

// The controls of a [MemberEditor], and the size of its pages.
const (
	MemberButtonField = "members.do"
	MemberQueryField  = "members.q"
	MemberPastedField = "members.pasted"
	MemberPageField   = "members.page"
	MembersPerPage    = 100
)

// PlaceField names the control that holds a member's place.
func PlaceField(id int64) string { return "members.place." + ui.ID(id) }

// membersFingerprint changes whenever the list of members needs other rows.
func (f *ItemForm) membersFingerprint() string {
	return fmt.Sprint(f.MemberEditor.Rows.Number, crc32.ChecksumIEEE([]byte(f.Text(models.ColMembers))))
}

// MemberButton is a button of a [MemberEditor].
type MemberButton struct {
	Action string
	// Number is the id of a registration, or the number of a page.
	Number int64
}

// What the buttons of a [MemberEditor] do.
const (
	AddMember    = "add"
	RemoveMember = "remove"
	MoveUp       = "up"
	MoveDown     = "down"
	TurnPage     = "page"
	// AddPasted adds the pasted list if all of it is clear, so that it keeps its order.
	AddPasted = "paste"
	// AddClear adds what is clear of it, and leaves the rest in its box.
	AddClear = "clear"
	// ChooseCandidate settles a doubt, and then goes on as AddPasted does.
	ChooseCandidate = "choose"
)

// Value is what the button sends as [MemberButtonField].
func (b MemberButton) Value() string { return b.Action + ":" + ui.ID(b.Number) }
