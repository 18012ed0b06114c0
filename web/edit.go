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
	d, err := s.openDesk(r)
	if err != nil {
		return err
	}
	page := &editor.ItemForm{Submission: d.submission}
	if page.Editor, err = d.editor(d.blank(kind, "", d.parameter("copy", kind)), nil); err != nil {
		return err
	}
	if kind == models.Feature {
		if page.LookAlikes, err = d.lookAlikes(page.Item); err != nil {
			return err
		}
	}
	return d.finishItem(page)
}

func (s *server) editItem(r *request, kind models.Kind) error {
	ref, err := r.ref(kind)
	if err != nil {
		return err
	}
	d, err := s.openDesk(r)
	if err != nil {
		return err
	}
	page := &editor.ItemForm{Submission: d.submission}
	pending, err := s.openChanges(r, ref)
	if err != nil {
		return err
	}
	for _, change := range pending {
		switch {
		case d.amended == nil && !d.posted && change.Status == models.Draft && change.Author == r.actor.Name:
			// The form must start from the draft's values, or saving it would undo them.
			return r.redirect(paths.AmendItem(change.ID, ref))
		case d.amended == nil || change.ID != d.amended.ID:
			page.Pending = append(page.Pending, change)
		}
	}
	shown, current, err := d.versionsOf(ref)
	if err != nil {
		return err
	}
	if page.Editor, err = d.editor(form.Edit(s.Replica.Schema().Table(kind), shown), nil); err != nil {
		return err
	}
	if current == nil || r.isFragment() {
		page.Base = d.base
	} else if current.Revision != shown.Revision {
		page.Overtaken = new(models.EditOf(shown, current))
		page.Refusal = models.Refuse(models.Conflicting, "%s was changed while you were editing it", ref)
		page.Item = page.Rebase(current)
	}
	for _, problem := range d.lasting(page.Item) {
		if problem.Field == "" {
			page.Checks = append(page.Checks, problem)
		} else {
			page.Problems = append(page.Problems, problem)
		}
	}
	return d.finishItem(page)
}

// versionsOf returns an item as its form first showed it, and as it is now, which may be nil.
func (d *desk) versionsOf(ref models.Ref) (shown, current *models.Item, err error) {
	if d.amended != nil {
		if at := slices.IndexFunc(d.amended.Edits, func(edit models.Edit) bool { return edit.Ref() == ref }); at >= 0 {
			shown = cmp.Or(d.amended.Edits[at].After, d.amended.Edits[at].Item())
			return shown, shown, nil // the change's version guards these
		}
	}
	current = d.catalog.Item(ref)
	if shown = current; current == nil || current.Revision > d.base {
		if shown, err = d.Browse.Item(d.r.ctx, d.r.actor, ref, d.base); err != nil {
			return nil, nil, err
		}
	}
	return shown, current, d.Replica.Authorize(d.r.actor, auth.Propose, auth.In(shown.Meta.Team))
}

// lasting returns the item's old problems that the form has not mended yet. They block nothing, but
// they are often why it was opened.
func (d *desk) lasting(f *form.Item) []models.Problem {
	ref := f.Original.Ref()
	old := d.catalog.Problems(ref)
	if len(old) == 0 {
		return nil
	}
	after := d.catalog.ProblemsAfter(models.EditOf(f.Original, f.Sketch()))
	return slices.DeleteFunc(slices.Clone(old), func(p models.Problem) bool { return !slices.ContainsFunc(after, p.Same) })
}

func (d *desk) finishItem(page *editor.ItemForm) error {
	sketch := page.Sketch()
	page.Suggested = suggest(page.Heading(d.r.ctx), sketch.Meta.Name)
	if sketch.Kind == models.Registration {
		page.Preview = d.r.preview(sketch, page.Parent.Chosen, d.catalog.Parent(page.Parent.Chosen))
	}
	return d.finish(
		&page.Submission,
		[]models.Op{page.Op()},
		[]*editor.Editor{&page.Editor},
		editor.ItemFormPage(page),
		editor.ItemFormFields(page),
	)
}
