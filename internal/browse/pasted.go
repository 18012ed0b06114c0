package browse

import (
	"slices"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/models"
)

// maxPastedBytes has room for the largest feature set, with long names.
const maxPastedBytes = 1 << 20

// Pasted is one name or id of a pasted list.
type Pasted struct {
	Text string
	// ID is the registration that it stands for, unless there is a Doubt.
	ID    int64
	Doubt models.Message
	// Candidates are the registrations that it may stand for, by id.
	Candidates []int64
}

// IsClear reports whether the text stands for one registration.
func (p Pasted) IsClear() bool { return p.Doubt.IsZero() }

// ReadPasted finds the registration for each name or id in a list that is pasted into a feature set.
// It never guesses, except that a name with several registrations stands for the one that is a member already.
func ReadPasted(in *catalog.Masked, text string, members []int64) ([]Pasted, error) {
	if len(text) > maxPastedBytes {
		return nil, models.Refuse(models.TooLarge, "a pasted list can take up to %s MiB", maxPastedBytes>>20)
	}
	lines := pastedLines(text)
	finder := newMemberFinder(in, lines)
	var pasted []Pasted
	for _, line := range lines {
		for _, entry := range finder.entriesOf(line) {
			if len(pasted) == 2*models.MaxSetMembers { // a sheet's rows may have both an id and a name
				return nil, errTooManyMembers()
			}
			pasted = append(pasted, finder.find(entry))
		}
	}
	settleByMembers(pasted, members)
	return pasted, nil
}

func errTooManyMembers() error {
	return models.Refuse(models.TooLarge, "a feature set can have up to %s members", models.MaxSetMembers)
}

// settleByMembers lets an entry in doubt stand for a candidate that the set has, or that the list names clearly.
func settleByMembers(pasted []Pasted, members []int64) {
	isMember := make(map[int64]bool, len(members))
	for _, id := range members {
		isMember[id] = true
	}
	for _, entry := range pasted {
		if entry.IsClear() {
			isMember[entry.ID] = true
		}
	}
	for i, entry := range pasted {
		at := slices.IndexFunc(entry.Candidates, func(id int64) bool { return isMember[id] })
		if at >= 0 {
			pasted[i] = Pasted{Text: entry.Text, ID: entry.Candidates[at]}
		}
	}
}

// memberFinder looks up the entries of one pasted list.
type memberFinder struct {
	in *catalog.Masked
	// registrations and features have no name, and an alias that is in the list.
	registrations, features map[string][]*models.Item
}

func newMemberFinder(in *catalog.Masked, lines []string) *memberFinder {
	names := map[string]bool{}
	for _, line := range lines {
		names[models.NameKey(line)] = true
		for _, cell := range cellsOf(line) {
			names[models.NameKey(cell)] = true
			for _, word := range wordsOf(cell) {
				names[models.NameKey(word)] = true
			}
		}
	}
	return &memberFinder{
		in:            in,
		registrations: in.ByAlias(models.Registration, names),
		features:      in.ByAlias(models.Feature, names),
	}
}

// entriesOf splits a line no further than it must, since a name may hold commas and blanks.
func (f *memberFinder) entriesOf(line string) []string {
	if f.knows(line) {
		return []string{line}
	}
	var entries []string
	for _, cell := range cellsOf(line) {
		if words := wordsOf(cell); !f.knows(cell) && slices.ContainsFunc(words, f.knows) {
			entries = append(entries, words...)
		} else {
			entries = append(entries, cell)
		}
	}
	return entries
}

func (f *memberFinder) knows(text string) bool {
	if id, isID := pastedID(text); isID && f.exists(models.Registration, id) {
		return true
	}
	return len(f.registrationsCalled(text)) > 0 || len(f.featuresCalled(text)) > 0
}

func (f *memberFinder) exists(kind models.Kind, id int64) bool {
	return f.in.Item(models.Ref{Kind: kind, ID: id}) != nil
}

func (f *memberFinder) find(text string) Pasted {
	id, isID := pastedID(text)
	if isID && f.exists(models.Registration, id) {
		return Pasted{Text: text, ID: id}
	}
	candidates := f.registrationsCalled(text)
	features := f.featuresCalled(text)
	entry := Pasted{Text: text, Candidates: candidates}
	switch {
	case len(candidates) == 1:
		return Pasted{Text: text, ID: candidates[0]}
	case len(candidates) > 1:
		entry.Doubt = models.Say("%s registrations go by this name; choose one", len(candidates))
	case len(features) > 0:
		entry.Doubt = models.Say("%s has no registration yet", models.Ref{Kind: models.Feature, ID: features[0]})
	case isID && f.exists(models.Feature, id):
		// A list of features' ids is not taken as it is: in it, any id that a registration has too would be misread.
		feature := f.in.Item(models.Ref{Kind: models.Feature, ID: id})
		entry.Candidates = sortedIDs(f.in.Descendants([]*models.Item{feature}))
		entry.Doubt = models.Say("this is the id of a feature, and a set holds registrations")
	case isID:
		entry.Doubt = models.Say("there is no %s", models.Ref{Kind: models.Registration, ID: id})
	default:
		entry.Doubt = models.Say("no registration or feature has this name")
	}
	return entry
}

// registrationsCalled lists the registrations that a text may stand for. An alias counts only if no name matches.
func (f *memberFinder) registrationsCalled(text string) []int64 {
	if ids := f.in.Called(models.Registration, text); len(ids) > 0 {
		return ids
	}
	key := models.NameKey(text)
	return sortedIDs(slices.Concat(f.registrations[key], f.in.Descendants(f.features[key])))
}

func (f *memberFinder) featuresCalled(text string) []int64 {
	return append(f.in.Called(models.Feature, text), sortedIDs(f.features[models.NameKey(text)])...)
}

func sortedIDs(items []*models.Item) []int64 {
	ids := make([]int64, len(items))
	for i, item := range items {
		ids[i] = item.ID
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
