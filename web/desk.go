package web

import (
	"cmp"
	"errors"
	"net/http"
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

// form adds a page that posts to itself. It is shown again until it is posted with an intent.
func (s *server) form(path string, h handler) {
	s.get(path, h)
	s.post(path, auth.Propose, h)
}

// desk is what the forms that propose a change have in common: the catalog that they work
// on, and the way from their operations to a change.
type desk struct {
	*server
	r *request
	// catalog is the published one, with the edits of amended if there is such a change.
	catalog *catalog.Masked
	// amended is the change that the parameter "change" names, or nil.
	amended *models.ChangeDetail
	// base is the revision that was published when the form was opened.
	base       int64
	posted     bool
	submission editor.Submission
}

func (s *server) openDesk(r *request) (*desk, error) {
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
	d := &desk{server: s, r: r, catalog: published, base: cmp.Or(base, published.Revision), posted: r.Request().Method == http.MethodPost}
	d.submission = editor.Submission{
		Title: r.FormValue(editor.TitleField), Description: r.prose(editor.DescriptionField), Base: published.Revision,
	}
	if changeID == 0 {
		return d, nil
	}
	if d.amended, err = s.Registry.Change(r.ctx, r.actor, changeID); err != nil {
		return nil, err
	}
	d.submission.Amends = &d.amended.Change
	d.catalog, err = s.Registry.Outcome(r.ctx, r.actor, changeID)
	return d, err
}

// intent is the button that was pressed, or "" if the form is only to be shown again.
func (d *desk) intent() string {
	if d.r.isFragment() {
		return ""
	}
	return d.r.Request().PostForm.Get(editor.IntentField)
}

// finish answers a form. It checks the editors' operations as they are typed, and proposes them once that is asked for.
func (d *desk) finish(sub *editor.Submission, ops []models.Op, editors []*editor.Editor, page, fields templ.Component) error {
	var problems []models.Problem
	var err error
	if sub.Refusal == nil && d.intent() != "" {
		if err = d.refuseTakenIDs(editors); err == nil {
			err = d.propose(sub, ops)
		}
		if !errors.As(err, &sub.Refusal) {
			return err
		}
		problems = sub.Refusal.Problems
	} else if started := d.posted || d.r.QueryString() != ""; started && d.amended == nil && len(editors) > 0 {
		if problems, err = d.checkSoFar(ops); err != nil {
			return err
		}
	}
	sub.Distribute(problems, editors)
	switch {
	case d.r.isFragment():
		return d.r.render(fields)
	case sub.Refusal != nil:
		return d.r.renderAs(sub.Refusal.Code.Status(), page)
	}
	return d.r.render(page)
}

// checkSoFar returns what is wrong with a form that is being filled in, apart from what is not there yet.
func (d *desk) checkSoFar(ops []models.Op) ([]models.Problem, error) {
	plan, err := d.Registry.Plan(d.r.ctx, d.r.actor, ops)
	if refusal, refused := errors.AsType[*models.Error](err); refused {
		plan.Checks, err = refusal.Problems, nil
	}
	return slices.DeleteFunc(plan.Checks, func(p models.Problem) bool {
		return p.Code == models.CodeRequired || p.Code == models.CodeUnreadable
	}), err
}

// propose opens or amends the change, and redirects to where the work goes on.
func (d *desk) propose(sub *editor.Submission, ops []models.Op) error {
	r := d.r
	proposal := models.Proposal{Title: cmp.Or(strings.TrimSpace(sub.Title), sub.Suggested), Description: sub.Description, Ops: ops}
	var change *models.ChangeDetail
	var err error
	flash := i18n.T(r.ctx, "Saved to the change.")
	switch {
	case d.amended != nil:
		version, _ := r.number(editor.VersionField) // the registry refuses 0
		change, err = d.Registry.Amend(r.ctx, r.actor, d.amended.ID, models.Amendment{Version: int(version), Ops: ops, Merge: true})
	case d.intent() == editor.IntentDraft:
		change, err = d.Registry.AddToDraft(r.ctx, r.actor, proposal)
	default:
		change, err = d.Registry.Propose(r.ctx, r.actor, proposal)
		flash = i18n.T(r.ctx, "The change is waiting for review.")
	}
	if err != nil {
		return err
	}
	d.proveChange(change)
	return r.done(paths.Change(change.ID), flash)
}

// target returns the catalog as the operations will find it: a draft that they join comes before them.
func (d *desk) target() (*catalog.Masked, error) {
	if d.amended != nil || d.intent() != editor.IntentDraft {
		return d.catalog, nil
	}
	draft, err := d.Registry.Draft(d.r.ctx, d.r.actor)
	if err != nil || draft == nil {
		return d.catalog, err
	}
	return d.Registry.Outcome(d.r.ctx, d.r.actor, draft.ID)
}

// refuseTakenIDs keeps a form for a new item from editing an old one, which is what a put of its id would do.
func (d *desk) refuseTakenIDs(editors []*editor.Editor) error {
	target, err := d.target()
	if err != nil {
		return err
	}
	for i, editor := range editors {
		id, typed := editor.ID().Int()
		if ref := (models.Ref{Kind: editor.Table.Kind, ID: id}); typed && editor.Original == nil && target.Item(ref) != nil {
			refusal := models.RefuseField("id", "%s exists already; give another id, or none for the next free one", ref)
			refusal.Problems[0].Kind, refusal.Problems[0].Path = ref.Kind, models.OpPath(i, "")
			return refusal
		}
	}
	return nil
}

// parameter returns the item of a kind that a parameter of the address names, or nil.
func (d *desk) parameter(name string, kind models.Kind) *models.Item {
	id, given := models.ParseID(d.r.QueryParam(name))
	if !given || kind == "" {
		return nil
	}
	return d.catalog.Item(models.Ref{Kind: kind, ID: id})
}
