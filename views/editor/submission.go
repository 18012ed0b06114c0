package editor

import (
	"strings"

	"github.com/featreg/featreg/models"
)

// Submission is what every form that proposes a change has: the change's title and reason, and its checks.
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

// Distribute gives each problem to the editor that has its field. The editors are in the order of the form's
// operations. A problem of no field goes among the checks, unless the refusal lists it.
func (s *Submission) Distribute(problems []models.Problem, editors []*Editor) {
	shown := make([]models.Problem, len(problems))
	for i, problem := range problems {
		owner := editorOf(problem, editors)
		if owner != nil {
			if problem.Field == "id" {
				problem.Field = problem.Kind.Spec().Key
			}
			// Without a kind it links nowhere: a new item has no page, and its id is only a guess so far.
			problem.Kind = ""
		}
		shown[i] = problem
		if owner != nil && problem.Field != "" {
			owner.Problems = append(owner.Problems, problem)
		} else if s.Refusal == nil {
			s.Checks = append(s.Checks, problem)
		}
	}
	if s.Refusal != nil && len(shown) > 0 {
		s.Refusal = &models.Error{Code: s.Refusal.Code, Message: s.Refusal.Message, Problems: shown}
	}
}

// editorOf returns the editor whose operation has a problem, or nil if the problem is another item's.
func editorOf(problem models.Problem, editors []*Editor) *Editor {
	for i, e := range editors {
		if e.kind() == problem.Kind && strings.HasPrefix(problem.Path, models.OpPath(i, "")) {
			return e
		}
	}
	return nil
}
