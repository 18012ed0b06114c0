package cli_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/site"
)

func TestTheCommandLineSaysWhichTeamsAreAskedAndWhy(t *testing.T) {
	s, owner, reviewer := withClicks(t)
	s.Published(site.SharedSource(60, 30)...)
	s.Proposed(site.MoveSharedSource("new"))

	owner.exits(0, "show", "change", "3").
		says("The team team-9 is asked: 2 of its features read through data source 1.", "have yet to approve: 27")
	reviewer.exits(0, "changes", "--to-review").says("A change")
	assert.NotContains(t, owner.exits(0, "changes", "--to-review").Stdout, "A change")
	assert.Contains(t, reviewer.exits(1, "changes", "--to-review", "--all").Stderr, "no other filter")

	reviewer.exits(0, "approve", "3").says("Change 3 is approved")
	owner.exits(0, "show", "change", "3").says("The team team-9 has approved")
}
