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
	} else if current.Revision != shown.Revision {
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
	if item := p.amendedItem(ref); item != nil {
		return item, item, nil // the change's version guards against edits in between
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

func (p *proposalForm) finishItem(page *editor.ItemForm) error {
	sketch := page.Sketch()
	page.Suggested = suggest(page.Heading(p.r.ctx), sketch.Meta.Name)
	if sketch.Kind == models.Registration {
		feature := page.Parent.Chosen
		page.Preview = p.r.preview(sketch, feature, p.catalog.Parent(feature))
	}
	return p.finish(filledForm{
		submission: &page.Submission,
		ops:        []models.Op{page.Op()},
		editors:    []*editor.Editor{&page.Editor},
		page:       editor.ItemFormPage(page),
		fields:     editor.ItemFormFields(page),
	})
}
