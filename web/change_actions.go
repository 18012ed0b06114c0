package web

import (
	"net/url"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
	"github.com/featreg/featreg/views/form"
)

// changeAction answers a form on a change's page. act gets the version that the form was
// shown for, and says what it did. If it is refused, the page comes back with what was typed.
func (s *server) changeAction(act func(r *request, id int64, version int) (flash string, err error)) handler {
	return func(r *request) error {
		id, err := r.id("id")
		if err != nil {
			return err
		}
		version, err := r.number("version")
		if err != nil {
			return err
		}
		flash, refused := act(r, id, int(version))
		if refused == nil {
			return r.done(paths.Change(id), flash)
		}
		view, err := s.changeView(r)
		if err != nil {
			return err
		}
		view.Typed = changes.Remarks{Comment: r.prose("comment"), Reason: r.prose("reason")}
		return r.refuseAt(paths.Change(id), refused, func(refusal *models.Error) templ.Component {
			view.Refusal = refusal
			return changes.ConversationPage(view)
		})
	}
}

// refuseAt is [request.refuse] for a form whose target is no page: links that vary the
// page's address, or come back to it, use the given one.
func (r *request) refuseAt(address string, err error, view func(*models.Error) templ.Component) error {
	r.showAt(address)
	return r.refuse(err, view)
}

// showAt takes one of featreg's own addresses, which always parse.
func (r *request) showAt(address string) { r.frame.URL, _ = url.Parse(address) }

// prose reads a text area.
func (r *request) prose(name string) string { return form.Lines(r.FormValue(name)) }

func (s *server) reviewChange(r *request, id int64, version int) (flash string, err error) {
	review := models.Review{Version: version, Comment: r.prose("comment")}
	switch verdict := r.FormValue("verdict"); verdict {
	case "approve":
		_, err = s.Registry.Approve(r.ctx, r.actor, id, review)
		return i18n.T(r.ctx, "You approved the change."), err
	case "reject":
		_, err = s.Registry.Reject(r.ctx, r.actor, id, review)
		return i18n.T(r.ctx, "You rejected the change. Its authors can edit it and submit it again."), err
	case "comment":
		_, err = s.Registry.Comment(r.ctx, r.actor, id, review.Comment)
		return i18n.T(r.ctx, "Your comment is in the conversation."), err
	case "sign-off":
		change, err := s.Registry.Change(r.ctx, r.actor, id)
		if err == nil {
			_, err = s.Registry.SignOff(r.ctx, r.actor, change.Revision, review.Comment)
		}
		return i18n.T(r.ctx, "You signed the release off."), err
	default:
		return "", models.RefuseField("verdict", "%q is not a verdict; approve, reject or comment", verdict)
	}
}

func (s *server) submitChange(r *request, id int64, _ int) (string, error) {
	_, err := s.Registry.Submit(r.ctx, r.actor, id)
	return i18n.T(r.ctx, "The change is in review."), err
}

func (s *server) withdrawChange(r *request, id int64, _ int) (string, error) {
	_, err := s.Registry.Withdraw(r.ctx, r.actor, id, "")
	return i18n.T(r.ctx, "The change is withdrawn."), err
}

func (s *server) publishChange(r *request, id int64, version int) (string, error) {
	release, err := s.Registry.Publish(r.ctx, r.actor, id, models.Publication{
		Version: version, Emergency: r.FormValue("emergency") == "true", Reason: r.prose("reason"), Staged: r.FormValue("staged") == "true",
	})
	return i18n.T(r.ctx, "Published as revision %s.", release.Revision), err
}

func (s *server) rebaseChange(r *request, id int64, version int) (string, error) {
	_, err := s.Registry.Rebase(r.ctx, r.actor, id, version)
	return i18n.T(r.ctx, "The change is up to date. Check its diff: it needs approval again."), err
}

func (s *server) dropFromChange(r *request, id int64, version int) (string, error) {
	item, err := r.number("item")
	if err != nil {
		return "", err
	}
	ref := models.Ref{Kind: models.Kind(r.FormValue("kind")), ID: item}
	if !ref.Kind.Valid() {
		return "", models.RefuseField("kind", "kind must be datasource, feature or registration")
	}
	_, err = s.Registry.Amend(r.ctx, r.actor, id, models.Amendment{Version: version, Drop: []models.Ref{ref}})
	return i18n.T(r.ctx, "Dropped %s from the change.", ref), err
}

func (s *server) wordingForm(r *request) error {
	change, err := s.changeInPath(r)
	if err != nil {
		return err
	}
	if !change.Can.Edit {
		return models.Refuse(models.Forbidden, "%s cannot edit change %s, which is %s", r.actor.Name, change.ID, change.Status.Label())
	}
	return r.render(changes.WordingPage(&changes.Wording{
		Change:      &change.Change,
		Title:       change.Title,
		Description: change.Description,
	}))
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
	typed := changes.Wording{Change: &change.Change, Title: r.FormValue("title"), Description: r.prose("description")}
	if typed.Title == change.Title && typed.Description == change.Description { // saving would void the approvals for nothing
		return r.redirect(paths.Change(change.ID))
	}
	_, err = s.Registry.Amend(r.ctx, r.actor, change.ID, models.Amendment{Version: int(version), Title: typed.Title, Description: &typed.Description})
	if err != nil {
		return r.refuse(err, func(refusal *models.Error) templ.Component {
			typed.Refusal = refusal
			return changes.WordingPage(&typed)
		})
	}
	return r.done(paths.Change(change.ID), i18n.T(r.ctx, "Saved."))
}
