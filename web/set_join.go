package web

import (
	"errors"
	"slices"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/browse"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
)

const (
	// setsListed is the most feature sets that a form lists. With more, the person searches for one.
	setsListed   = 200
	joiningShown = 20
	// choicesShown bounds the registrations that have a checkbox. The rest join, and can be removed afterwards.
	choicesShown = 200
)

// addToSet adds a list's selection to a feature set.
func (s *server) addToSet(r *request, kind models.Kind) error {
	p, err := s.openProposalForm(r)
	if err != nil {
		return err
	}
	seen, err := p.seenCatalog()
	if err != nil {
		return err
	}
	page := &editor.JoinForm{Submission: p.submission, Kind: kind}
	page.Base = p.base // the form goes on showing the same selection
	page.Selected, err = r.selectedItems(seen, kind, r.QueryParams()["id"])
	if err != nil {
		return err
	}
	slices.SortFunc(page.Selected, func(a, b *models.Item) int { return a.Ref().Compare(b.Ref()) })
	joining, err := r.joiningOf(seen, page)
	if err != nil {
		return err
	}
	page.Set, err = p.setChoice()
	if err != nil {
		return err
	}
	filled := filledForm{submission: &page.Submission, page: editor.JoinPage(page), fields: editor.JoinFields(page)}
	if err := p.join(&filled, &page.Set, joining); err != nil {
		return err
	}
	if p.intent() != "" && len(filled.ops) == 0 && page.Refusal == nil {
		page.Refusal = models.Refuse(models.Invalid, "choose a feature set, or name a new one")
	}
	page.Suggested = suggest(page.Heading(r.ctx), chosenName(&page.Set))
	return p.finish(filled)
}

// joiningOf returns the registrations that a selection stands for, and lists them on its page.
func (r *request) joiningOf(seen *catalog.Masked, page *editor.JoinForm) (browse.Joining, error) {
	var joining browse.Joining
	if _, err := browse.AddMembers(nil, idsOf(page.Selected)); err != nil {
		return joining, err
	}
	var err error
	page.Left, err = r.untickedChoices()
	if err != nil {
		return joining, err
	}
	for _, item := range page.Selected {
		registrations := []*models.Item{item}
		if item.Kind == models.Feature {
			registrations = seen.Descendants(registrations)
		}
		if len(registrations) == 0 {
			page.Unregistered = append(page.Unregistered, item)
		}
		isChoice := len(registrations) > 1 && len(page.Choices)+len(registrations) <= choicesShown
		for _, id := range idsOf(registrations) {
			if !page.Left[id] {
				joining.IDs = append(joining.IDs, id)
			}
			if isChoice {
				page.Choices = append(page.Choices, namedMember(seen, id))
				continue
			}
			page.JoiningCount++
			if len(page.Joining) < joiningShown {
				page.Joining = append(page.Joining, namedMember(seen, id))
			}
		}
	}
	return joining, nil
}

func idsOf(items []*models.Item) []int64 {
	ids := make([]int64, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	return ids
}

func (r *request) untickedChoices() (map[int64]bool, error) {
	offered, err := r.tickedIDs(editor.OfferedField)
	if err != nil {
		return nil, err
	}
	taken, err := r.tickedIDs(editor.TakenField)
	if err != nil {
		return nil, err
	}
	unticked := map[int64]bool{}
	for _, id := range offered {
		unticked[id] = true
	}
	for _, id := range taken {
		delete(unticked, id)
	}
	return unticked, nil
}

// setChoice reads which feature set a form adds to, and offers those that the person may edit, their draft's too.
func (p *proposalForm) setChoice() (editor.SetChoice, error) {
	typed := strings.TrimSpace(p.r.FormValue(editor.SetField))
	offered, err := p.withDraft()
	if err != nil {
		return editor.SetChoice{}, err
	}
	mayEdit := map[string]bool{}
	for team := range offered.Facets(models.FeatureSet).Teams {
		mayEdit[team] = p.r.can(auth.Propose, auth.In(team))
	}
	query := catalog.Query{
		Kind:  models.FeatureSet,
		Keep:  func(set *catalog.Entry) bool { return mayEdit[set.Item.Meta.Team] },
		Sort:  catalog.ByName,
		Limit: setsListed,
	}
	found := offered.Find(query)
	chosen := itemCalled(offered, models.FeatureSet, typed)
	existing := editor.Picker{Chosen: chosen, Complete: found.Total <= setsListed}
	if !existing.Complete {
		query.Text = models.Clip(typed, models.MaxQueryChars)
		query.Limit = offersShown
		found = offered.Find(query)
	}
	existing.Offers = found.Items()
	newSet, err := p.editor(p.blank(models.FeatureSet, string(models.FeatureSet)+".", nil), nil)
	return editor.SetChoice{Typed: typed, Existing: existing, New: newSet}, err
}

func chosenName(choice *editor.SetChoice) string {
	if choice.Existing.Chosen != nil {
		return choice.Existing.Chosen.Meta.Name
	}
	return strings.TrimSpace(choice.New.Text(models.FieldName))
}

// join ends a form's operations with one that adds registrations to the chosen feature set, if one is chosen.
// What is wrong with the choice is said when the form is proposed.
func (p *proposalForm) join(filled *filledForm, choice *editor.SetChoice, joining browse.Joining) error {
	err := p.appendJoin(filled, choice, joining)
	refusal, isRefusal := errors.AsType[*models.Error](err)
	if !isRefusal {
		return err
	}
	if p.intent() != "" {
		filled.submission.Refusal = refusal
	}
	return nil
}

func (p *proposalForm) appendJoin(filled *filledForm, choice *editor.SetChoice, joining browse.Joining) error {
	joined, err := p.joinedSet(choice)
	if err != nil || joined == nil {
		return err
	}
	op, err := joining.Op(joined.Op(), joined.Original)
	if err != nil {
		return err
	}
	filled.ops = append(slices.Clone(filled.ops), op)
	filled.editors = append(slices.Clone(filled.editors), joined)
	return nil
}

// joinedSet returns the form of the chosen feature set, or nil if none is chosen. An existing set is as the change
// will find it, and not as it was when the page was opened: adding to it must not undo what others have added.
func (p *proposalForm) joinedSet(choice *editor.SetChoice) (*editor.Editor, error) {
	newName := strings.TrimSpace(choice.New.Text(models.FieldName))
	if choice.Typed == "" && newName == "" {
		return nil, nil
	}
	if choice.Typed != "" && newName != "" {
		return nil, models.Refuse(models.Invalid, "choose an existing feature set or name a new one, but not both")
	}
	target, err := p.target()
	if err != nil {
		return nil, err
	}
	set := itemCalled(target, models.FeatureSet, choice.Typed)
	if newName != "" {
		// Naming a set again that is new in the person's draft adds to it.
		set = itemCalled(target, models.FeatureSet, newName)
		if set == nil || p.catalog.Item(set.Ref()) != nil {
			return &choice.New, nil
		}
	}
	if set == nil && choice.Existing.Chosen != nil {
		return nil, models.Refuse(models.Invalid,
			"the feature set %s is only in your draft, so add this to the draft too", chosenName(choice))
	}
	if set == nil {
		return nil, models.Refuse(models.Invalid, "there is no feature set %q", choice.Typed)
	}
	return &editor.Editor{Item: form.Edit(choice.New.Table, set)}, nil
}
