package cli

import "github.com/featreg/featreg/models"

// matchesShown keeps a large plan readable. --json lists more.
const matchesShown = 100

// rowMatches says how the rows of files found their items. It is silent if each is new, or has its item's id.
func (p *printer) rowMatches(plan *models.FilePlan) {
	if len(plan.Matches) == 0 || plan.Matches[0].IsPlain() { // the plain ones come last
		return
	}
	if len(plan.Edits) > 0 { // files that change nothing get only the counts
		p.eachMatch(plan)
	}
	tally := plan.Matched
	p.line("Matched %d by id, %d by name and %d by content; %d new.",
		tally.ByID, tally.ByName, tally.ByContent, tally.Unmatched)
	p.line("")
}

func (p *printer) eachMatch(plan *models.FilePlan) {
	for _, match := range plan.Matches[:min(len(plan.Matches), matchesShown)] {
		p.line("%s: %s, %s", match.Place.Message(), match.Ref().Message(), match.How())
	}
	if rest := plan.Matched.Total() - matchesShown; rest > 0 {
		p.line("And %d more; --json lists up to %d.", rest, models.MaxListedMatches)
	}
}
