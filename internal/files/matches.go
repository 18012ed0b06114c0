package files

import (
	"slices"

	"github.com/featreg/featreg/models"
)

// Matches says how the files' entries were matched: it counts them all, and lists up to [models.MaxListedMatches].
// Those that a reader could not have foreseen come first. edits are what the registry has made of the operations.
func (im *Import) Matches(edits []models.Edit) (models.MatchTally, []models.Match) {
	edited := make(map[models.Ref]bool, len(edits))
	var numbered []int64
	for _, edit := range edits {
		edited[edit.Ref()] = true
		if edit.Before == nil && im.byRef[edit.Ref()] == nil {
			numbered = append(numbered, edit.ID)
		}
	}
	var tally models.MatchTally
	var surprising, searched, plain []models.Match
	for _, e := range im.rows {
		if e.outcome == repeated {
			continue
		}
		id, hasID := e.id.Int()
		if !hasID && len(numbered) > 0 { // edits keep the order of their operations
			id, numbered = numbered[0], numbered[1:]
		}
		match := e.match(id)
		tally.Add(match.By)
		list := &plain
		switch {
		case match.IsPlain():
		case match.Reused, edited[match.Ref()]:
			list = &surprising
		default:
			list = &searched
		}
		if len(*list) < models.MaxListedMatches {
			*list = append(*list, match)
		}
	}
	all := slices.Concat(surprising, searched, plain)
	return tally, all[:min(len(all), models.MaxListedMatches)]
}

func (e *entry) match(id int64) models.Match {
	match := models.Match{Place: e.place(""), Kind: e.kind, ID: id, By: e.matchedBy, Reused: e.outcome == reused}
	if e.current == nil {
		match.By = models.Unmatched
	}
	if e.foreignID != nil && *e.foreignID != id {
		match.FileID = *e.foreignID
	}
	return match
}
