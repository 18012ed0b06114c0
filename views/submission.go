package views

import (
	"slices"
	"strings"

	"github.com/featreg/featreg/models"
)

// Submission is the end of a form that proposes a change.
type Submission struct {
	Title, Description string
	// Suggested is the title that applies if none is typed.
	Suggested string
	// Base is the revision whose items the form shows.
	Base int64
	// Amends is the change that the form edits, or nil.
	Amends  *models.Change
	Checks  []models.Problem
	Refusal *models.Error
}

// The controls that end a form. One that is posted without an intent is only shown again.
const (
	TitleField       = "change.title"
	DescriptionField = "change.description"
	IntentField      = "intent"
	IntentReview     = "review"
	IntentDraft      = "draft"
	BaseField        = "base"
	VersionField     = "change.version"
	// ChangeParam, in the address of a form, names the change that it edits.
	ChangeParam = "change"
)

// Distribute puts each problem by its field. editors are in the order of the form's
// operations. A problem that is no field's goes among the checks.
func (s *Submission) Distribute(problems []models.Problem, editors []*Editor) {
	problems = slices.Clone(problems)
	for i := range problems {
		problem := &problems[i]
		at := slices.IndexFunc(editors, func(e *Editor) bool { return e.kind() == problem.Kind })
		own := at >= 0 && strings.HasPrefix(problem.Path, models.OpPath(at, ""))
		if own && problem.Field == "id" {
			problem.Field = problem.Kind.Spec().Key
		}
		if own {
			problem.Kind = "" // a new item has no page to link to, and its id is only a guess so far
		}
		if own && problem.Field != "" {
			editors[at].Problems = append(editors[at].Problems, *problem)
		} else if s.Refusal == nil {
			s.Checks = append(s.Checks, *problem)
		}
	}
	if s.Refusal != nil && len(problems) > 0 {
		s.Refusal = &models.Error{Code: s.Refusal.Code, Message: s.Refusal.Message, Problems: problems}
	}
}
