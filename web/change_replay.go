package web

import (
	"strings"

	"github.com/a-h/templ"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/changes"
	"github.com/featreg/featreg/views/replays"
)

// replayForPanel loads as much of a change's verdict as a side column shows.
func (s *server) replayForPanel(r *request, changeID int64) (*models.Replay, error) {
	return s.Replay.Glance(r.ctx, r.actor, changeID, state.Window{Limit: replays.ItemsInPanel})
}

func (s *server) replayTab(r *request, view *changes.Change) (templ.Component, error) {
	page, err := s.Replay.Verdict(r.ctx, r.actor, view.ID, r.window())
	if err != nil {
		return nil, err
	}
	return changes.ReplayPage(view, page), nil
}

func (s *server) replayAgain(r *request, id int64, _ int) (string, error) {
	return i18n.T(r.ctx, "A new replay has started."), s.Replay.Repeat(r.ctx, r.actor, id)
}

// acceptReplay takes the review form's comment as the reason.
func (s *server) acceptReplay(r *request, id int64, version int) (string, error) {
	review := models.Review{
		Version:    version,
		Accept:     r.prose("comment"),
		Unaccepted: r.FormValue(changes.DifferencesField),
	}
	if strings.TrimSpace(review.Accept) == "" {
		return "", models.RefuseField("comment", "accepting a replay's differences needs a reason")
	}
	if review.Unaccepted == "" {
		return "", models.Refuse(models.Conflicting, "the replay has other differences now; look at it again")
	}
	_, err := s.Registry.Approve(r.ctx, r.actor, id, review)
	return i18n.T(r.ctx, "You approved the change, and accepted what its replay found."), err
}

// releaseReplayPanels returns none for a release that was no change.
func (s *server) releaseReplayPanels(r *request, release *models.Release) ([]templ.Component, error) {
	if release.ChangeID == 0 {
		return nil, nil
	}
	replay, err := s.replayForPanel(r, release.ChangeID)
	if err != nil {
		return nil, err
	}
	return []templ.Component{replays.OfRelease(replay, release.ChangeID)}, nil
}

// stoppedByReplays lists those of the latest approved changes that a replay holds, and that the reader can move on.
func (s *server) stoppedByReplays(r *request) ([]replays.Stopped, error) {
	filter := state.ChangeFilter{Statuses: []models.Status{models.Approved}}
	approved, err := s.Registry.Changes(r.ctx, r.actor, filter, state.Window{Limit: homeRows})
	if err != nil {
		return nil, err
	}
	var stopped []replays.Stopped
	for _, change := range approved.Items {
		if change.Standing != models.StandingHeldByReplay {
			continue
		}
		replay, err := s.replayForPanel(r, change.ID)
		if err != nil {
			return nil, err
		}
		if replay.Can.Repeat || replay.Can.Accept || replay.Can.Allow {
			stopped = append(stopped, replays.Stopped{Change: change, Why: replay.Summary})
		}
	}
	return stopped, nil
}
