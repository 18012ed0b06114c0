package web

import (
	"cmp"
	"slices"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/editor"
	"github.com/featreg/featreg/views/form"
)

func (s *server) newItem(r *request, kind models.Kind) error {
	p, err := s.openProposalForm(r)
	if err != nil {
		return err
	}
	page := &editor.ItemForm{Submission: p.submission}
	blank := p.blank(kind, "", p.parameter("copy", kind))
	page.Editor, err = p.editor(blank, nil)
	if err != nil {
		return err
	}
	if kind == models.Feature {
		page.LookAlikes, err = p.lookAlikes(page.Item)
		if err != nil {
			return err
		}
	}
	return p.finishItem(page)
}

func (s *server) editItem(r *request, kind models.Kind) error {
	ref, err := r.ref(kind)
	if err != nil {
		return err
	}
	p, err := s.openProposalForm(r)
	if err != nil {
		return err
	}
	pending, err := s.openChanges(r, ref)
	if err != nil {
		return err
	}
	if draft := p.draftToContinue(pending); draft != nil {
		return r.redirect(paths.AmendItem(draft.ID, ref))
	}
	shown, current, err := p.versionsOf(ref)
	if err != nil {
		return err
	}
	page := &editor.ItemForm{Submission: p.submission, Pending: slices.DeleteFunc(pending, p.amends)}
	page.Editor, err = p.editor(form.Edit(s.Replica.Schema().Table(kind), shown), nil)
	if err != nil {
		return err
	}
	if current == nil || r.isFragment() {
		page.Base = p.base
	} else if current != shown {
		page.Overtaken = new(models.EditOf(shown, current))
		page.Refusal = models.Refuse(models.Conflicting, "%s was changed while you were editing it", ref)
		page.Item = page.Rebase(current)
	}
	for _, problem := range p.unmendedProblems(page.Item) {
		if problem.Field == "" {
			page.Checks = append(page.Checks, problem)
		} else {
			page.Problems = append(page.Problems, problem)
		}
	}
	return p.finishItem(page)
}

// draftToContinue finds the person's own draft among an item's open changes, when its form is first opened.
// The form must then start from the draft's values, or saving it would undo them.
func (p *proposalForm) draftToContinue(pending []models.Change) *models.Change {
	if p.amended != nil || p.r.isPost() {
		return nil
	}
	for _, change := range pending {
		if change.Status == models.Draft && change.Author == p.r.actor.Name {
			return &change
		}
	}
	return nil
}

func (p *proposalForm) amends(change models.Change) bool {
	return p.amended != nil && p.amended.ID == change.ID
}

// versionsOf returns an item as its form first showed it, and as it is now, which may be nil.
func (p *proposalForm) versionsOf(ref models.Ref) (shown, current *models.Item, err error) {
	amendedSince, err := p.amendedSince(ref)
	if err != nil {
		return nil, nil, err
	}
	if amendedSince != nil {
		return amendedSince.Before, p.catalog.Item(ref), nil
	}
	if item := p.amendedItem(ref); item != nil {
		return item, item, nil
	}
	current = p.catalog.Item(ref)
	shown = current
	if current == nil || current.Revision > p.base {
		shown, err = p.Browse.Item(p.r.ctx, p.r.actor, ref, p.base)
		if err != nil {
			return nil, nil, err
		}
	}
	if err := p.Replica.Authorize(p.r.actor, auth.Propose, auth.In(shown.Meta.Team)); err != nil {
		return nil, nil, err
	}
	return shown, current, nil
}

// amendedSince returns what later versions of the amended change have altered in an item, or nil.
func (p *proposalForm) amendedSince(ref models.Ref) (*models.Edit, error) {
	version, _ := p.r.number(editor.VersionField) // a bad one is 0, which the registry refuses
	if p.amended == nil || version <= 0 || int(version) >= p.amended.Version {
		return nil, nil
	}
	unseen, err := p.Registry.ChangedSince(p.r.ctx, p.r.actor, p.amended.ID, int(version))
	if err != nil {
		return nil, err
	}
	for _, edit := range unseen {
		if edit.Ref() == ref && edit.Before != nil && edit.After != nil {
			return &edit, nil
		}
	}
	return nil, nil
}

// amendedItem returns an item as the amended change has it, or nil if no such change edits it.
func (p *proposalForm) amendedItem(ref models.Ref) *models.Item {
	if p.amended == nil {
		return nil
	}
	for _, edit := range p.amended.Edits {
		if edit.Ref() == ref {
			return cmp.Or(edit.After, edit.Item())
		}
	}
	return nil
}

// unmendedProblems returns the item's old problems that the form has not mended yet. They block nothing,
// but they are often why it was opened.
func (p *proposalForm) unmendedProblems(f *form.Item) []models.Problem {
	old := p.catalog.Problems(f.Original.Ref())
	if len(old) == 0 {
		return nil
	}
	after := p.catalog.ProblemsAfter(models.EditOf(f.Original, f.Sketch()))
	isMended := func(problem models.Problem) bool { return !slices.ContainsFunc(after, problem.Same) }
	return slices.DeleteFunc(slices.Clone(old), isMended)
}

// opOf returns a form's operation. If that joins a draft which has edited the item since the form was opened,
// it goes on top of those edits.
func (p *proposalForm) opOf(f *form.Item) (models.Op, error) {
	target, err := p.target()
	if err != nil {
		return models.Op{}, err
	}
	op := f.Op()
	if f.Original == nil || target == p.catalog {
		return op, nil
	}
	if inDraft := target.Item(f.Original.Ref()); inDraft != nil {
		op.Value = f.Rebase(inDraft).Op().Value
	}
	return op, nil
}

func (p *proposalForm) finishItem(page *editor.ItemForm) error {
	if page.Table.Kind == models.FeatureSet {
		if err := p.editMembers(page); err != nil {
			return err
		}
	}
	sketch := page.Sketch()
	page.Suggested = suggest(page.Heading(p.r.ctx), sketch.Meta.Name)
	if sketch.Kind == models.Registration {
		feature := page.Parent.Chosen
		page.Preview = p.r.preview(sketch, feature, p.catalog.Parent(feature))
	}
	op, err := p.opOf(page.Item)
	if err != nil {
		return err
	}
	return p.finish(filledForm{
		submission: &page.Submission,
		ops:        []models.Op{op},
		editors:    []*editor.Editor{&page.Editor},
		page:       editor.ItemFormPage(page),
		fields:     editor.ItemFormFields(page),
	})
}
