package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
	"github.com/featreg/featreg/views/members"
	"github.com/featreg/featreg/views/ui"
)

const (
	doubtsShown     = 50
	candidatesShown = 8
)

// memberForm is the members of a feature set, while one request of its form edits them.
type memberForm struct {
	*proposalForm
	view *editor.MemberEditor
	ids  []int64
	// followed is the member whose page of the list is shown next, or nil to stay on the same page.
	followed *int64
}

// editMembers does to a feature set's form what its typed places, its pasted list and the pressed button ask for.
func (p *proposalForm) editMembers(page *editor.ItemForm) error {
	action, number, _ := strings.Cut(p.r.Request().PostForm.Get(editor.MemberButtonField), ":")
	pressed := editor.MemberButton{Action: action}
	pressed.Number, _ = models.ParseID(number) // 0 for a button that has none
	m := &memberForm{
		proposalForm: p,
		ids:          page.Members(),
		view: &editor.MemberEditor{
			Pressed: pressed,
			Query:   strings.TrimSpace(p.r.FormValue(editor.MemberQueryField)),
			Pasted:  p.r.prose(editor.MemberPastedField),
		},
	}
	if isTyping := p.r.isFragment() && action == ""; !isTyping {
		m.moveToTypedPlaces()
	}
	err := m.press(pressed)
	if err == nil {
		err = m.readPasted(pressed)
	}
	if refusal, isRefusal := errors.AsType[*models.Error](err); isRefusal {
		m.view.Refusal = refusal
	} else if err != nil {
		return err
	}
	if p.intent() != "" && page.Refusal == nil && strings.TrimSpace(m.view.Pasted) != "" {
		page.Refusal = models.Refuse(models.Invalid,
			"the pasted list could not be added; settle what stands below it, or empty its box")
	}
	page.SetMembers(m.ids)
	page.MemberEditor = m.view
	m.showRows(m.pageToShow(pressed))
	m.showOffers()
	return nil
}

func (m *memberForm) moveToTypedPlaces() {
	places := map[int64]int{}
	for at, id := range form.PostedMembers(m.r.Request().PostForm) {
		place, isNumber := models.ParseID(m.r.Request().PostForm.Get(editor.PlaceField(id)))
		if isNumber && int(place) != at+1 && slices.Contains(m.ids, id) {
			places[id] = int(place)
			m.followed = &id
		}
	}
	m.ids = browse.MoveMembers(m.ids, places)
}

func (m *memberForm) press(button editor.MemberButton) error {
	id := button.Number
	place := slices.Index(m.ids, id) + 1
	switch {
	case button.Action == editor.AddMember:
		return m.add([]int64{id})
	case place == 0: // the button is not about a member, or that has just been removed
	case button.Action == editor.RemoveMember:
		m.ids = slices.Delete(m.ids, place-1, place)
		if len(m.ids) > 0 {
			m.view.Pressed.Number = m.ids[min(place, len(m.ids))-1] // the focus goes to the next member's button
		}
	case button.Action == editor.MoveUp:
		m.move(id, place-1)
	case button.Action == editor.MoveDown:
		m.move(id, place+1)
	}
	return nil
}

func (m *memberForm) move(id int64, place int) {
	m.ids = browse.MoveMembers(m.ids, map[int64]int{id: place})
	m.followed = &id
}

func (m *memberForm) add(joining []int64) error {
	ids, err := browse.AddMembers(m.ids, joining)
	if err != nil {
		return err
	}
	if len(ids) > len(m.ids) {
		m.followed = &ids[len(m.ids)]
	}
	m.ids = ids
	return nil
}

// readPasted finds what is in doubt about the pasted list. It adds the list if a button asks for that, and
// also when the form is proposed, since whoever pasted it meant it to be part of the set.
func (m *memberForm) readPasted(button editor.MemberButton) error {
	if strings.TrimSpace(m.view.Pasted) == "" {
		return nil
	}
	pasted, err := browse.ReadPasted(m.catalog, m.view.Pasted, m.ids)
	if err != nil {
		return err
	}
	if button.Action == editor.ChooseCandidate {
		chooseCandidate(pasted, button.Number)
		m.view.Pasted = pastedText(pasted)
	}
	var found []int64
	var doubts []browse.Pasted
	for _, entry := range pasted {
		if entry.IsClear() {
			found = append(found, entry.ID)
		} else {
			doubts = append(doubts, entry)
		}
	}
	wantsAll := button.Action == editor.AddPasted || button.Action == editor.ChooseCandidate || m.intent() != ""
	if button.Action == editor.AddClear || wantsAll && len(doubts) == 0 {
		if err := m.add(found); err != nil {
			return err
		}
		m.view.Pasted = pastedText(doubts)
		found = nil
	}
	m.view.Clear = len(found)
	m.showDoubts(doubts)
	return nil
}

// chooseCandidate puts a registration's id in place of each entry that may stand for it.
func chooseCandidate(pasted []browse.Pasted, id int64) {
	for i, entry := range pasted {
		if slices.Contains(entry.Candidates, id) {
			pasted[i] = browse.Pasted{Text: ui.ID(id), ID: id}
		}
	}
}

func pastedText(pasted []browse.Pasted) string {
	lines := make([]string, len(pasted))
	for i, entry := range pasted {
		lines[i] = entry.Text
	}
	return strings.Join(lines, "\n")
}

func (m *memberForm) showDoubts(doubts []browse.Pasted) {
	m.view.DoubtCount = len(doubts)
	for _, entry := range ui.First(doubts, doubtsShown) {
		doubt := editor.Doubt{Text: entry.Text, Why: entry.Doubt}
		for _, id := range ui.First(entry.Candidates, candidatesShown) {
			doubt.Candidates = append(doubt.Candidates, namedMember(m.catalog, id))
		}
		m.view.Doubts = append(m.view.Doubts, doubt)
	}
}

func (m *memberForm) pageToShow(button editor.MemberButton) int {
	if button.Action == editor.TurnPage {
		return int(button.Number)
	}
	if m.followed != nil {
		return slices.Index(m.ids, *m.followed)/editor.MembersPerPage + 1
	}
	page, _ := m.r.number(editor.MemberPageField) // a bad number gives the first page
	return int(page)
}

func (m *memberForm) showRows(page int) {
	shown := ui.SizedPageOf(m.ids, page, editor.MembersPerPage)
	m.view.Rows = ui.Paged[members.Member]{Number: shown.Number, Total: shown.Total}
	for i, id := range shown.Items {
		member := namedMember(m.catalog, id)
		member.Place = (shown.Number-1)*editor.MembersPerPage + i + 1
		m.view.Rows.Items = append(m.view.Rows.Items, member)
	}
}

func (m *memberForm) showOffers() {
	if m.view.Query == "" {
		return
	}
	found, matches := browse.SearchMembers(m.catalog, m.view.Query, candidatesShown)
	m.view.Matches = matches
	for _, registration := range found {
		offer := namedMember(m.catalog, registration.ID)
		offer.Place = slices.Index(m.ids, offer.ID) + 1
		m.view.Offers = append(m.view.Offers, offer)
	}
}
