package web_test

import (
	"net/http"
	"testing"

	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestABulkActionMakesOneChange(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Many(3)...)
	owner := s.As(s.Owner)
	for _, test := range []struct{ action, value, first, second string }{
		{"source_id", "1005", `{"source_id":1005}`, `{"source_id":1005}`},
		{"team", "team-2", `{"team":"team-2"}`, `{"team":"team-2"}`},
		{"owner", " li ", `{"owner":"li"}`, `{"owner":"li"}`},
		{"add_tags", "hot，order", `{"tags":["click","hot","order"]}`, `{"tags":["order","hot"]}`},
		{"remove_tags", "click, order", `{"tags":[]}`, `{"tags":[]}`},
		{"tags", "a", `{"tags":["a"]}`, `{"tags":["a"]}`},
	} {
		done := owner.Get("/features/bulk?id=1000001&id=1000002&id=1000001&do="+test.action).
			Submit(forReview, "value", test.value).Is(http.StatusOK)
		expectOps(t, s, done.Path, "feature 1000001 "+test.first, "feature 1000002 "+test.second)
	}
	owner.Get("/features").Submit(".bulk-bar button").Is(http.StatusUnprocessableEntity).
		Shows("#refusal", "Nothing is selected")
}

func TestABulkActionOnAllMatchesKeepsToThoseThatWereShown(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Many(300)...)
	form := s.As(s.Owner).Get("/features?tag=click").Submit(".bulk-bar button", "all", "true", "do", "owner").
		Shows("h1", "60 features")
	s.Published(site.Put(models.Feature, 1000002, `{"tags": ["click"]}`))
	if change := changeAt(t, s, form.Submit(forReview, "value", "li").Path); len(change.Edits) != 60 {
		t.Errorf("it edits %d items", len(change.Edits))
	}

	s.Published(site.Put(models.Feature, 1000001, `{"owner": "wang"}`))
	form.Submit(forReview, "value", "li").Is(http.StatusConflict).Shows("h1", "61 features")
}

func TestTagsAddedToADraftJoinThoseAlreadyThere(t *testing.T) {
	s := withClicks(t)
	form := s.As(s.Owner).Get("/features/bulk?id=100231&do=add_tags")
	form.Submit(toDraft, "value", "a")
	expectOps(t, s, form.Submit(toDraft, "value", "b").Path, `feature 100231 {"tags":["a","b"]}`)
}
