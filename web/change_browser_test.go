package web_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAChangeFollowsOthersWithoutLosingAComment(t *testing.T) {
	s := withClicks(t)
	change := s.Proposed(newPrefix("user:"))
	tab := s.Browse(s.Reviewer)
	tab.Open(paths.Change(change.ID))
	const halfTyped = "Is the writer 已经"
	tab.Fill("comment", halfTyped)
	stillTyping := func() {
		t.Helper()
		if got := tab.On("[name=comment]", `e.value + " " + (e === document.activeElement)`); got != halfTyped+" true" {
			t.Fatalf("the comment and its focus are %q", got)
		}
	}

	_, err := s.Comment(t.Context(), s.Admin, change.ID, "Mind the backfill")
	assert.NoError(t, err)
	tab.Await("#timeline", "Mind the backfill")
	stillTyping()

	amendment := models.Amendment{Version: 1, Ops: []models.Op{newPrefix("other:")}}
	_, err = s.Amend(t.Context(), s.Owner, change.ID, amendment)
	assert.NoError(t, err)
	tab.Await("#overtaken", "now at version 2")
	tab.Await("#edits", "other:")
	stillTyping()

	tab.Follow("#approve") // of version 1, which is what was read
	tab.Await("#refusal", "is at version 2, not 1")
	tab.Await("#status", "In review")
	tab.Follow(`#parts a[href*="/impact"]`)
	if got := tab.Value("comment"); got != halfTyped {
		t.Fatalf("on another tab the comment is %q", got)
	}
	tab.Fill("key", "777")
	tab.Follow(".sample button")
	tab.Await("#effect-registration-500231", "HGET other:777 clk7 on user-clicks")
	tab.Follow("#approve")
	tab.Await("#timeline", halfTyped)
	if got := tab.Value("comment"); got != "" {
		t.Errorf("a comment that was sent is offered again: %q", got)
	}

	_, err = s.Publish(t.Context(), s.Owner, change.ID, models.Publication{})
	assert.NoError(t, err)
	tab.Await("#status-panel", "Published as revision 2")
	if verdicts := tab.Text("#verdicts"); strings.Contains(verdicts, "Approve") {
		t.Errorf("a published change offers %q", verdicts)
	}
}

func TestARejectedDraftIsMendedAndReviewedAgain(t *testing.T) {
	s := withClicks(t)
	change, err := s.Propose(t.Context(), s.Owner, models.Proposal{Title: "Sketch", Draft: true, Ops: []models.Op{
		newPrefix("user:"),
		site.Put(models.Feature, 100231, `{"description": "Clicks"}`),
		site.Delete(models.Datasource, 12),
	}})
	assert.NoError(t, err)
	address := paths.Change(change.ID)
	tab := s.Browse(s.Owner)
	as := func(actor state.Actor) {
		s.Become(tab, actor)
		tab.Open(address)
	}

	tab.Open(address)
	tab.Await("#submit[disabled]", "Submit")
	tab.Follow("#blockers a")
	tab.Await("#checks", "cannot be deleted while these features use it: 100231")
	tab.Follow(`#parts a[href*="/diff"]`)
	tab.Follow("#datasource-12 button")
	tab.Follow("#submit")

	as(s.Reviewer)
	tab.Fill("comment", "The writer uses uid:")
	tab.Follow("#reject")
	tab.Await("#status", "Rejected")

	as(s.Owner)
	tab.Follow(`#registration-500231 a[href*="/edit"]`)
	tab.Fill("key_prefix", "uid:")
	tab.Follow(mainButton)
	tab.Follow(`#head a[href$="/edit"]`)
	tab.Fill("title", "Use the writer's prefix")
	tab.Follow(mainButton)
	tab.Await("h1", "Use the writer's prefix")

	as(s.Reviewer)
	tab.Follow("#unseen a")
	if got := tab.On("#edits", `[...e.querySelectorAll("del, ins")].map(side => side.innerText)`); got != "user:,uid:" {
		t.Errorf("since the last review: %q", got)
	}

	as(s.Owner)
	tab.Click("#withdrawal summary")
	tab.Follow("#withdraw")
	tab.Await("#status", "Withdrawn")
}

func TestAConflictIsBroughtUpToDateWithoutRetyping(t *testing.T) {
	s := withClicks(t)
	mine := site.Put(models.Registration, 500231, `{"key_prefix": "mine:", "register_config": {"default": "0"}}`)
	change := s.Approved(s.Proposed(mine))
	tab := s.Browse(s.Owner)
	tab.Open(paths.Change(change.ID))
	tab.Await("#status-panel", "Ready to publish")

	s.Published(site.Put(models.Registration, 500231, `{"key_prefix": "theirs:", "map_func": "long"}`))
	tab.Await("#blockers", "has changed since the author saw it")
	tab.Follow(`#parts a[href*="/conflicts"]`)
	if got := tab.On(".clash", `[...e.querySelectorAll("td")].map(side => side.innerText)`); got != "u_,theirs:,mine:" {
		t.Errorf("the sides of the conflict are %q", got)
	}
	tab.Follow("#rebase")
	tab.Await("#status", "In review")

	s.Become(tab, s.Reviewer)
	tab.Open(paths.Change(change.ID))
	tab.Follow("#approve")
	tab.Follow("#publish")
	item := publishedItem(t, s, models.Registration, 500231)
	assert.Equal(t, item.Text("key_prefix"), "mine:")
	assert.Equal(t, item.Text("map_func"), "long")
	assert.Equal(t, item.Text("register_config"), `{"default":"0"}`)
}

func TestAnEmergencyPublishIsSignedOffAndFoundInHistory(t *testing.T) {
	s := withClicks(t)
	change := s.Proposed(newPrefix("user:"))
	tab := s.Browse(s.Admin)
	tab.Open(paths.Change(change.ID))
	tab.Click("#emergency summary")
	tab.Fill("reason", "Ranking reads nothing")
	tab.Follow("#publish-now")
	tab.Await("#status-panel", "nobody has signed it off")
	if verdicts := tab.Text("#verdicts"); strings.Contains(verdicts, "Sign off") {
		t.Error("the publisher is offered the sign-off")
	}

	s.Become(tab, s.Reviewer)
	tab.Open(paths.Releases)
	tab.Follow(`.tabs a[href*=flagged]`)
	tab.Follow("#releases a.title")
	tab.Await("main", "Ranking reads nothing")
	tab.Follow("#sign-off")
	tab.Await("#signed-off", "reviewer signed it off")

	tab.Open(paths.Releases)
	tab.Fill("from", "２")
	tab.Fill("to", "1")
	tab.Follow("#compare button")
	tab.Await("#registration-500231 del", "user:")

	tab.Open(paths.Releases)
	tab.Fill("revision", "1")
	tab.Follow(`#browse button[formaction="/registrations"]`)
	tab.Await("#past", "as of revision 1")
	tab.Await("main tbody .key", "u_")
}
