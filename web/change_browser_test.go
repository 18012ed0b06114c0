package web_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func publishedItem(t *testing.T, s *pages.Server, kind models.Kind, id int64) *models.Item {
	t.Helper()
	item, err := s.Item(t.Context(), s.Viewer, models.Ref{Kind: kind, ID: id}, state.Latest)
	assert.NoError(t, err)
	return item
}

func TestAChangeFollowsOthersWithoutLosingAComment(t *testing.T) {
	s := withClicks(t)
	change := s.Proposed(newPrefix("user:"))
	b := s.Browse(s.Reviewer)
	b.Open(paths.Change(change.ID))
	const halfTyped = "Is the writer 已经"
	b.Fill("comment", halfTyped)
	stillTyping := func() {
		t.Helper()
		if got := b.On("[name=comment]", `e.value + " " + (e === document.activeElement)`); got != halfTyped+" true" {
			t.Fatalf("the comment and its focus are %q", got)
		}
	}

	_, err := s.Comment(t.Context(), s.Admin, change.ID, "Mind the backfill")
	assert.NoError(t, err)
	b.Await("#timeline", "Mind the backfill")
	stillTyping()

	_, err = s.Amend(t.Context(), s.Owner, change.ID, models.Amendment{Version: 1, Ops: []models.Op{newPrefix("other:")}})
	assert.NoError(t, err)
	b.Await("#overtaken", "now at version 2")
	b.Await("#edits", "other:")
	stillTyping()

	b.Follow("#approve") // of version 1, which is what was read
	b.Await("#refusal", "is at version 2, not 1")
	b.Await("#status", "In review")
	b.Follow(`#parts a[href$="/impact"]`)
	if got := b.Value("comment"); got != halfTyped {
		t.Fatalf("on another tab the comment is %q", got)
	}
	b.Fill("key", "777")
	b.Follow(".sample button")
	b.Await("#effect-registration-500231", "HGET other:777 clk7 on user-clicks")
	b.Follow("#approve")
	b.Await("#timeline", halfTyped)
	if got := b.Value("comment"); got != "" {
		t.Errorf("a comment that was sent is offered again: %q", got)
	}

	_, err = s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.NoError(t, err)
	b.Await("#status-panel", "Published as revision 2")
	if verdicts := b.Text("#verdicts"); strings.Contains(verdicts, "Approve") {
		t.Errorf("a published change offers %q", verdicts)
	}
}

func TestARejectedDraftIsMendedAndReviewedAgain(t *testing.T) {
	s := withClicks(t)
	change, err := s.Propose(t.Context(), s.Owner, models.Proposal{Title: "Sketch", Draft: true, Ops: []models.Op{
		newPrefix("user:"), site.Put(models.Feature, 100231, `{"description": "Clicks"}`), site.Delete(models.Datasource, 12),
	}})
	assert.NoError(t, err)
	address := paths.Change(change.ID)
	b := s.Browse(s.Owner)
	as := func(actor state.Actor) {
		s.Become(b, actor)
		b.Open(address)
	}

	b.Open(address)
	b.Await("#submit[disabled]", "Submit")
	b.Follow("#blockers a")
	b.Await("#checks", "cannot be deleted while these features use it: 100231")
	b.Follow(`#parts a[href$="/diff"]`)
	b.Follow("#datasource-12 button")
	b.Follow("#submit")

	as(s.Reviewer)
	b.Fill("comment", "The writer uses uid:")
	b.Follow("#reject")
	b.Await("#status", "Rejected")

	as(s.Owner)
	b.Follow(`#registration-500231 a[href*="/edit"]`)
	b.Fill("key_prefix", "uid:")
	b.Follow(mainButton)
	b.Follow(`#head a[href$="/edit"]`)
	b.Fill("title", "Use the writer's prefix")
	b.Follow(mainButton)
	b.Await("h1", "Use the writer's prefix")

	as(s.Reviewer)
	b.Follow("#unseen a")
	if got := b.On("#edits", `[...e.querySelectorAll("del, ins")].map(side => side.innerText)`); got != "user:,uid:" {
		t.Errorf("since the last review: %q", got)
	}

	as(s.Owner)
	b.Click("#withdrawal summary")
	b.Follow("#withdraw")
	b.Await("#status", "Withdrawn")
}

func TestAConflictIsBroughtUpToDateWithoutRetyping(t *testing.T) {
	s := withClicks(t)
	change := s.Approved(s.Proposed(site.Put(models.Registration, 500231, `{"key_prefix": "mine:", "register_config": {"default": "0"}}`)))
	b := s.Browse(s.Owner)
	b.Open(paths.Change(change.ID))
	b.Await("#status-panel", "Ready to publish")

	s.Published(site.Put(models.Registration, 500231, `{"key_prefix": "theirs:", "map_func": "long"}`))
	b.Await("#blockers", "has changed since the author saw it")
	b.Follow(`#parts a[href$="/conflicts"]`)
	if got := b.On(".clash", `[...e.querySelectorAll("td")].map(side => side.innerText)`); got != "u_,theirs:,mine:" {
		t.Errorf("the sides of the conflict are %q", got)
	}
	b.Follow("#rebase")
	b.Await("#status", "In review")

	s.Become(b, s.Reviewer)
	b.Open(paths.Change(change.ID))
	b.Follow("#approve")
	b.Follow("#publish")
	item := publishedItem(t, s, models.Registration, 500231)
	if got := item.Text("key_prefix") + item.Text("map_func") + item.Text("register_config"); got != `mine:long{"default":"0"}` {
		t.Errorf("published %s", got)
	}
}

func TestAnEmergencyPublishIsSignedOffAndFoundInHistory(t *testing.T) {
	s := withClicks(t)
	change := s.Proposed(newPrefix("user:"))
	b := s.Browse(s.Admin)
	b.Open(paths.Change(change.ID))
	b.Click("#emergency summary")
	b.Fill("reason", "Ranking reads nothing")
	b.Follow("#publish-now")
	b.Await("#status-panel", "nobody has signed it off")
	if verdicts := b.Text("#verdicts"); strings.Contains(verdicts, "Sign off") {
		t.Error("the publisher is offered the sign-off")
	}

	s.Become(b, s.Reviewer)
	b.Open(paths.Releases)
	b.Follow(`.tabs a[href*=flagged]`)
	b.Follow("#releases a.title")
	b.Await("main", "Ranking reads nothing")
	b.Follow("#sign-off")
	b.Await("#signed-off", "reviewer signed it off")

	b.Open(paths.Releases)
	b.Fill("from", "２")
	b.Fill("to", "1")
	b.Follow("#compare button")
	b.Await("#registration-500231 del", "user:")

	b.Open(paths.Releases)
	b.Fill("revision", "1")
	b.Follow(`#browse button[formaction="/registrations"]`)
	b.Await("#past", "as of revision 1")
	b.Await("main tbody .key", "u_")
}
