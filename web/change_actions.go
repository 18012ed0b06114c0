package web

import (
	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
)

// changeAct does what a form on a change's page asks, for the version that the form was shown for.
// The flash says what was done, and counts only if there is no error.
type changeAct func(r *request, id int64, version int) (flash string, err error)

// changeAction answers a form on a change's page. If act is refused, the page comes back with what was typed.
func (s *server) changeAction(act changeAct) handler {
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
		if version > 0 && int(version) < view.Version {
			return s.refuseWithUnread(r, view, int(version), refused)
		}
		return r.refuseAt(paths.Change(id), refused, func(refusal *models.Error) templ.Component {
			view.Refusal = refusal
			return changes.ConversationPage(view)
		})
	}
}

// refuseWithUnread answers a form that was for an earlier version with what has changed since. The forms
// of that page are for the present version.
func (s *server) refuseWithUnread(r *request, view *changes.Change, read int, refused error) error {
	unread, err := s.Registry.ChangedSince(r.ctx, r.actor, view.ID, read)
	if err != nil {
		return err
	}
	view.Tab = paths.DiffTab
	return r.refuseAt(view.SincePath(read), refused, func(refusal *models.Error) templ.Component {
		view.Refusal = refusal
		return changes.DiffPage(view, r.editList(unread), read)
	})
}

func (s *server) reviewChange(r *request, id int64, version int) (string, error) {
	review := models.Review{Version: version, Comment: r.prose("comment")}
	switch verdict := r.FormValue("verdict"); verdict {
	case "approve":
		_, err := s.Registry.Approve(r.ctx, r.actor, id, review)
		return i18n.T(r.ctx, "You approved the change."), err
	case "accept":
		return s.acceptReplay(r, id, version)
	case "reject":
		_, err := s.Registry.Reject(r.ctx, r.actor, id, review)
		return i18n.T(r.ctx, "You rejected the change. Its authors can edit it and submit it again."), err
	case "comment":
		_, err := s.Registry.Comment(r.ctx, r.actor, id, review.Comment)
		return i18n.T(r.ctx, "Your comment is in the conversation."), err
	case "sign-off":
		return s.signOffChange(r, id, review.Comment)
	default:
		return "", models.RefuseField("verdict", "%q is not a verdict; approve, reject or comment", verdict)
	}
}

// signOffChange signs off the emergency release that a change became.
func (s *server) signOffChange(r *request, id int64, comment string) (string, error) {
	change, err := s.Registry.Change(r.ctx, r.actor, id)
	if err != nil {
		return "", err
	}
	_, err = s.Registry.SignOff(r.ctx, r.actor, change.Revision, comment)
	return i18n.T(r.ctx, "You signed the release off."), err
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
		Version:   version,
		Emergency: r.ticked("emergency"),
		Reason:    r.prose("reason"),
		Staged:    r.ticked("staged"),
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
		return "", models.RefuseField("kind", "kind must be datasource, feature, registration or featureset")
	}
	_, err = s.Registry.Amend(r.ctx, r.actor, id, models.Amendment{Version: version, Drop: []models.Ref{ref}})
	return i18n.T(r.ctx, "Dropped %s from the change.", ref), err
}
