package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestADiffShowsBlanksNullsAndJSONKeys(t *testing.T) {
	s := withClicks(t)
	change := s.Proposed(
		site.Put(models.Registration, 500231, `{"key_prefix": " u_ ", "key_suffix": null}`),
		site.Put(models.Feature, 100231, `{"feature_config": {"ttl": 60, "field": "clk7"}}`))

	page := s.As(s.Viewer).Get(paths.ChangeTab(change.ID, paths.DiffTab)).Is(http.StatusOK)
	for selector, want := range map[string][]string{
		"#registration-500231 del": {"u_", "empty"},
		"#registration-500231 ins": {"␣u_␣", "NULL"},
		"#feature-100231 tbody th": {"ttl"},
	} {
		if got := page.Texts(selector); !slices.Equal(got, want) {
			t.Errorf("%s shows %q, want %q", selector, got, want)
		}
	}
	if page.Has("#review, #publish, #withdraw, [action$=drop]") {
		t.Error("a viewer is offered something to do")
	}
}

func TestWhatBlocksPublishingIsShownBesideTheButton(t *testing.T) {
	s := withClicks(t)
	team := models.Team{Name: models.DefaultTeam, Policy: models.Policy{Approvals: 1, RiskyApprovals: 2}}
	assert.Must(s.SaveTeam(t.Context(), s.Admin, team))(t)
	address := paths.Change(s.Approved(s.Proposed(newPrefix("user:"))).ID)

	page := s.As(s.Owner).Get(address).Shows("#blockers", "has given 1 of the 2 approvals", "1 warning")
	page.Shows("#approvals", "Approved by reviewer", "Can approve: admin", "changes a key").
		Shows("#key-warning", "the key of 1 registration")
	page.Submit("#publish[disabled]").Is(http.StatusConflict).Shows("#refusal", "1 of the 2 approvals")

	s.As(s.Admin).Get(address).Submit("#approve").Shows("#status-panel", "Ready to publish")
	s.As(s.Owner).Get(address).Submit("#publish:not([disabled])").Shows("#status-panel", "Published as revision 2")
}

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	s := withClicks(t)
	change := s.Proposed(newPrefix("user:"))
	page := s.As(s.Admin).Get(paths.Change(change.ID))

	tooLong := strings.Repeat("长", models.MaxCommentChars+1)
	for button, field := range map[string]string{"#approve": "comment", "#publish-now": "reason"} {
		refused := page.Submit(button, field, tooLong).Is(http.StatusUnprocessableEntity)
		if refused.Value(field) != tooLong {
			t.Errorf("the %s was lost", field)
		}
	}
	page.Submit("#comment").Is(http.StatusUnprocessableEntity).Shows("#refusal", "The comment is empty").
		Submit(`[name=language]`).Is(http.StatusOK).Shows("#status", "审核中")

	wording := s.As(s.Owner).Get(paths.Change(change.ID) + "/edit")
	_, err := s.Amend(t.Context(), s.Owner, change.ID, models.Amendment{Version: 1, Title: "Meanwhile"})
	assert.NoError(t, err)
	refused := wording.Submit(mainButton, "title", "Mine", "description", "Two\r\nlines").Is(http.StatusConflict)
	refused.Submit(mainButton).Shows("h1", "Mine").Shows("#description", "Two lines")
}

func TestSavingTheSameWordingKeepsTheApprovals(t *testing.T) {
	s := withClicks(t)
	change := s.Approved(s.Proposed(newPrefix("user:")))
	s.As(s.Owner).Get(paths.Change(change.ID)+"/edit").Submit(mainButton).Shows("#status", "Approved")
}

func TestALargeChangeIsPagedAndFiltered(t *testing.T) {
	s := withClicks(t)
	change := s.Proposed(append(site.Many(60), newPrefix("user:"))...)
	page := s.As(s.Reviewer).Get(paths.Change(change.ID))
	if cards := page.Texts(".edit h2"); len(cards) != 5 || !strings.Contains(cards[0], "500231") {
		t.Errorf("the conversation should lead with the key change: %q", cards)
	}

	diff := page.Follow(`a:contains("See all 141 items")`)
	seen := diff.Texts(".edit h2")
	for diff.Has("[rel=next]") {
		diff = diff.Follow("[rel=next]")
		seen = append(seen, diff.Texts(".edit h2")...)
	}
	slices.Sort(seen)
	assert.Len(t, slices.Compact(seen), 141)
	for _, test := range []struct {
		filter []string
		want   int
	}{
		{[]string{"does", "key"}, 1},
		{[]string{"kind", "datasource"}, 20},
		{[]string{"q", " １０００００２"}, 1},
		{[]string{"q", "TRIP_", "does", "added"}, 12},
		{[]string{"does", "deleted"}, 0},
	} {
		if got := diff.Submit("main [role=search] button", test.filter...).Texts(".edit h2"); len(got) != test.want {
			t.Errorf("%q keeps %d items, want %d", test.filter, len(got), test.want)
		}
	}
	page.Follow(`#parts a:contains("Impact")`).Shows("#impact h2", "60 features and 61 registrations").
		Follow("[rel=next]").Follow("[rel=next]").Shows("#impact", "HGET u19_42 f59 on store-19")
}

func TestChangesAreFilteredByTheAddress(t *testing.T) {
	s := withClicks(t)
	propose := func(actor state.Actor, title, team string, id int64, draft bool) {
		value := fmt.Sprintf(`{"team": %q, "source_id": 12, "feature_config": {"field": "f%d"}}`, team, id)
		op := site.Put(models.Feature, id, value)
		_, err := s.Propose(t.Context(), actor, models.Proposal{Title: title, Draft: draft, Ops: []models.Op{op}})
		assert.NoError(t, err)
	}
	propose(s.Owner, "Ads 点击", "ads", 1, false)
	propose(s.Reviewer, "Feed", "feed", 2, false)
	propose(s.Owner, "Sketch", "feed", 3, true)

	reviewer := s.As(s.Reviewer)
	for query, want := range map[string]string{
		"":                        "Sketch Feed Ads 点击",
		"status=to_review":        "Ads 点击",
		"status=published":        "A change",
		"status=all&author=OWNER": "Sketch Ads 点击 A change",
		"team=feed":               "Sketch Feed",
		"q=点击":                    "Ads 点击",
		"status=nonsense":         "",
	} {
		if got := reviewer.Get(paths.Changes + "?" + query).Is(http.StatusOK).Text("#changes .title"); got != want {
			t.Errorf("%q lists %q, want %q", query, got, want)
		}
	}
}

func TestBadAddressesOfChangesAndHistorySayWhatIsWrong(t *testing.T) {
	s := withClicks(t)
	for address, want := range map[string]string{
		"/changes/99":                "no change 99",
		"/changes/x":                 "no page",
		"/changes/1/diff?since=7":    "no version 7",
		"/changes/1/impact?cursor=x": "cursor",
		"/releases/9":                "the latest is 1",
		"/compare?from=x":            "whole number",
		"/compare?to=-1":             "count from 0",
		"/compare?from=5":            "no revision 5",
	} {
		page := s.As(s.Viewer).Get(address).Shows("#refusal", want)
		if page.Status/100 != 4 {
			t.Errorf("%s has the status %d", address, page.Status)
		}
	}
}

func TestPuttingDriftBackShowsWhatIsOverwritten(t *testing.T) {
	s := withClicks(t)
	s.DB.Exec(t, "UPDATE t_feature_register SET key_prefix = 'by_hand_'")
	change, err := s.PutBackDrift(t.Context(), s.Owner, nil)
	assert.NoError(t, err)
	s.As(s.Reviewer).Get(paths.Change(change.ID)).Shows(".edit", "Publishing overwrites").
		Shows(".edit del", "by_hand_").Shows(".edit ins", "u_")
}
