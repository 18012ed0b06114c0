package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
)

// proposalForm is what the pages that propose a change have in common: the catalog that they work on,
// and the way from their operations to a change.
type proposalForm struct {
	*server
	r *request
	// catalog is the published one, with the edits of amended if there is such a change.
	catalog *catalog.Masked
	// amended is the change that the parameter "change" names, or nil.
	amended *models.ChangeDetail
	// base is the revision that was published when the form was first opened.
	base       int64
	submission editor.Submission
}

func (s *server) openProposalForm(r *request) (*proposalForm, error) {
	if err := s.Replica.Authorize(r.actor, auth.Propose, auth.Anywhere); err != nil {
		return nil, err
	}
	published, err := s.Browse.Catalog(r.ctx, r.actor, state.Latest)
	if err != nil {
		return nil, err
	}
	changeID, err := r.number(editor.ChangeParam)
	if err != nil {
		return nil, err
	}
	base, err := r.number(editor.BaseField)
	if err != nil {
		return nil, err
	}
	p := &proposalForm{
		server:  s,
		r:       r,
		catalog: published,
		base:    cmp.Or(base, published.Revision),
		submission: editor.Submission{
			Title:       r.FormValue(editor.TitleField),
			Description: r.prose(editor.DescriptionField),
			Base:        published.Revision,
		},
	}
	if changeID == 0 {
		return p, nil
	}
	p.amended, err = s.Registry.Change(r.ctx, r.actor, changeID)
	if err != nil {
		return nil, err
	}
	p.submission.Amends = &p.amended.Change
	p.catalog, err = s.Browse.Outcome(r.ctx, r.actor, changeID)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// filledForm is a page's form as it has been filled in so far.
type filledForm struct {
	submission *editor.Submission
	ops        []models.Op
	// editors has the editor of each operation. A bulk form has none.
	editors []*editor.Editor
	// page is the whole page, and fields is the part that a script replaces while the person types.
	page   templ.Component
	fields templ.Component
}

// intent is the button that was pressed, or "" if the form is only to be shown again.
func (p *proposalForm) intent() string {
	if p.r.isFragment() {
		return ""
	}
	return p.r.Request().PostForm.Get(editor.IntentField)
}

// finish proposes a form's operations if a button asks for that. Otherwise, or if they are refused,
// it shows the form again with its problems.
func (p *proposalForm) finish(filled filledForm) error {
	if filled.submission.Refusal != nil || p.intent() == "" {
		problems, err := p.checkSoFar(filled)
		if err != nil {
			return err
		}
		return p.showAgain(filled, problems)
	}
	err := p.propose(filled)
	refusal, isRefusal := errors.AsType[*models.Error](err)
	if !isRefusal {
		return err
	}
	filled.submission.Refusal = refusal
	p.r.showConflicts(refusal)
	return p.showAgain(filled, refusal.Problems)
}

func (p *proposalForm) showAgain(filled filledForm, problems []models.Problem) error {
	filled.submission.Distribute(problems, filled.editors)
	if p.r.isFragment() {
		return p.r.render(filled.fields)
	}
	if refusal := filled.submission.Refusal; refusal != nil {
		return p.r.renderAs(refusal.Code.Status(), filled.page)
	}
	return p.r.render(filled.page)
}

// checkSoFar returns what is wrong with a form that is being filled in, apart from what is not there yet.
// A form that amends a change is not checked, because a plan knows only what is published.
func (p *proposalForm) checkSoFar(filled filledForm) ([]models.Problem, error) {
	isStarted := p.r.isPost() || p.r.QueryString() != ""
	if !isStarted || p.amended != nil || len(filled.editors) == 0 {
		return nil, nil
	}
	plan, err := p.Registry.Plan(p.r.ctx, p.r.actor, filled.ops)
	problems := plan.Checks
	if refusal, isRefusal := errors.AsType[*models.Error](err); isRefusal {
		problems = refusal.Problems
	} else if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(problems, isAboutWhatIsMissing), nil
}

func isAboutWhatIsMissing(problem models.Problem) bool {
	return problem.Code == models.CodeRequired || problem.Code == models.CodeUnreadable
}

// propose opens or amends the change, and redirects to it.
func (p *proposalForm) propose(filled filledForm) error {
	r := p.r
	if err := p.refuseTakenIDs(filled.editors); err != nil {
		return err
	}
	change, err := p.save(filled)
	if err != nil {
		return err
	}
	flash := i18n.T(r.ctx, "The change is waiting for review.")
	if p.amended != nil || p.intent() == editor.IntentDraft {
		flash = i18n.T(r.ctx, "Saved to the change.")
	}
	if err := p.Registry.GatherEvidence(r.ctx, r.actor, change.ID, r.sampleKeys()); err != nil {
		// The change is saved, so the person goes on to it, and learns why it has no evidence.
		flash += " " + i18n.Sentence(r.ctx, r.explain(err).Message)
	}
	return r.done(paths.Change(change.ID), flash)
}

// save puts a form's operations into the change that it amends, the person's draft, or a new change.
func (p *proposalForm) save(filled filledForm) (*models.ChangeDetail, error) {
	r := p.r
	if p.amended != nil {
		version, _ := r.number(editor.VersionField) // a bad one is 0, which the registry refuses
		amendment := models.Amendment{Version: int(version), Ops: filled.ops, Merge: true}
		return p.Registry.Amend(r.ctx, r.actor, p.amended.ID, amendment)
	}
	proposal := models.Proposal{
		Title:       cmp.Or(strings.TrimSpace(filled.submission.Title), filled.submission.Suggested),
		Description: filled.submission.Description,
		Ops:         filled.ops,
	}
	if p.intent() == editor.IntentDraft {
		return p.Registry.AddToDraft(r.ctx, r.actor, proposal)
	}
	return p.Registry.Propose(r.ctx, r.actor, proposal)
}

// target returns the catalog as the operations will find it: a draft that they join comes before them.
func (p *proposalForm) target() (*catalog.Masked, error) {
	if p.intent() != editor.IntentDraft {
		return p.catalog, nil
	}
	return p.withDraft()
}

// withDraft returns the catalog as the person's draft leaves it. A form that amends a change has no use for a draft.
func (p *proposalForm) withDraft() (*catalog.Masked, error) {
	if p.amended != nil {
		return p.catalog, nil
	}
	draft, err := p.Registry.Draft(p.r.ctx, p.r.actor)
	if err != nil {
		return nil, err
	}
	if draft == nil {
		return p.catalog, nil
	}
	return p.Browse.Outcome(p.r.ctx, p.r.actor, draft.ID)
}

// refuseTakenIDs keeps a form for a new item from editing an old one, which is what a put of its id would do.
func (p *proposalForm) refuseTakenIDs(editors []*editor.Editor) error {
	target, err := p.target()
	if err != nil {
		return err
	}
	for i, edited := range editors {
		id, isTyped := edited.ID().Int()
		ref := models.Ref{Kind: edited.Table.Kind, ID: id}
		isNew := edited.Original == nil
		if isNew && isTyped && target.Item(ref) != nil {
			refusal := models.RefuseField("id",
				"%s exists already; give another id, or none for the next free one", ref)
			refusal.Problems[0].Kind = ref.Kind
			refusal.Problems[0].Path = models.OpPath(i, "")
			return refusal
		}
	}
	return nil
}

// parameter returns the item of a kind that a parameter of the address names, or nil.
func (p *proposalForm) parameter(name string, kind models.Kind) *models.Item {
	if kind == "" {
		return nil
	}
	return itemCalled(p.catalog, kind, p.r.QueryParam(name))
}
