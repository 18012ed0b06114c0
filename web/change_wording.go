package web

import (
	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
)

// wordingForm shows the form for a change's title and description.
func (s *server) wordingForm(r *request) error {
	change, err := s.changeInPath(r)
	if err != nil {
		return err
	}
	if !change.Can.Edit {
		return models.Refuse(models.Forbidden,
			"%s cannot edit change %s, which is %s", r.actor.Name, change.ID, change.Status.Label())
	}
	wording := changes.Wording{Change: &change.Change, Words: changes.WordsOf(&change.Change)}
	return r.render(changes.WordingPage(&wording))
}

func (s *server) reword(r *request) error {
	change, err := s.changeInPath(r)
	if err != nil {
		return err
	}
	version, err := r.number("version")
	if err != nil {
		return err
	}
	typed := changes.Wording{
		Change: &change.Change,
		Words:  changes.Words{Title: r.FormValue("title"), Description: r.prose("description")},
	}
	if typed.Words == changes.WordsOf(&change.Change) {
		return r.redirect(paths.Change(change.ID)) // saving would void the approvals for nothing
	}
	amendment := models.Amendment{Version: int(version), Title: typed.Title, Description: &typed.Description}
	if _, err := s.Registry.Amend(r.ctx, r.actor, change.ID, amendment); err != nil {
		return r.refuse(err, func(refusal *models.Error) templ.Component {
			typed.Words = typedOnTop(r, typed.Words, changes.WordsOf(&change.Change))
			typed.Refusal = refusal
			return changes.WordingPage(&typed)
		})
	}
	return r.done(paths.Change(change.ID), i18n.T(r.ctx, "Saved."))
}
