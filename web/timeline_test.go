package web_test

import (
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/web"
)

func TestALongConversationIsShownAPartAtATime(t *testing.T) {
	testkit.EachDatabase(t, func(t *testing.T, db *testkit.Database) {
		s := pages.Serve(t, site.On(t, db, services.Config{}), web.Options{})
		change := s.Approved(s.Proposed(site.Clicks()...))
		assert.Must(s.Amend(t.Context(), s.Owner, change.ID, models.Amendment{Version: 1, Title: "Reworded"}))(t)
		for i := range 210 {
			assert.Must(s.Comment(t.Context(), s.Reviewer, change.ID, fmt.Sprintf("remark %03d", i)))(t)
		}

		last := s.As(s.Reviewer).Get(paths.Change(change.ID))
		last.Shows("#timeline", "remark 110", "remark 209").Lacks("#timeline", "remark 109")
		last.Shows("main [aria-current]", "210")
		assert.True(t, last.Has(`[href$="since=1"]`), "the reviewer is not told of the edit since their approval")

		middle := last.Follow("#timeline [rel=prev]")
		middle.Shows("#timeline", "remark 010", "remark 109").Lacks("#timeline", "remark 009", "remark 110")
		first := middle.Follow("#timeline [rel=prev]").Shows("#timeline", "remark 000").Lacks("#timeline", "earlier")
		first.Follow("#latest-events").Shows("#timeline", "remark 209")
	})
}
