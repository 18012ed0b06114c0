package web_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/paths"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/models"
)

func TestNobodyIsOfferedWhatTheyMayNotDo(t *testing.T) {
	t.Parallel()
	s := newBusySite(t)
	// These have no button of their own, and are many.
	onlyRead := regexp.MustCompile(`^/api-reference/|/(impact|checks|diff|compare)$`)
	skip := func(path string) bool { return isNotAPage(path) || onlyRead.MatchString(path) }
	// The items are the default team's, so a role in the other team permits little. Those who can do least go
	// first, since what they press leaves the site as it is for the others.
	for i, roles := range [][]models.Grant{
		nil, {"router"}, {"viewer"}, {"owner@风控"}, {"reviewer@风控"}, {"admin@风控"}, {"owner@default"},
	} {
		visitor := s.As(s.Person("p"+string(models.Integer(int64(i))), roles...))
		refused := func(page *pages.Page) bool {
			return page.Status == http.StatusForbidden || strings.Contains(page.Text("main"), "lacks the role")
		}
		walked := visitor.Walk(skip, paths.Account)
		pressed := map[pages.Button]bool{}
		for _, page := range walked {
			if refused(page) {
				t.Errorf("%v is led to %s, and refused: %s", roles, page.Path, page.Text("#refusal"))
			}
			for _, button := range page.Buttons() {
				same := pages.Button{Action: button.Action, Value: button.Value}
				if pressed[same] {
					continue
				}
				pressed[same] = true
				if answer := page.Submit(button.Selector); refused(answer) {
					t.Errorf("%v is offered %s %s on %s, and refused: %s",
						roles, button.Action, button.Value, page.Path, answer.Text("#refusal"))
				}
			}
		}
	}
}

func TestAPersonWithNoRoleIsToldWhomToAskInChromium(t *testing.T) {
	t.Parallel()
	s := withClicks(t)
	address := models.UserUpdate{Email: new("it@example.com")}
	assert.Must(s.UpdateUser(t.Context(), state.Operator(), "admin", address))(t)
	newcomer := s.Person("newcomer")
	givePassword(t, s, newcomer)
	tab := s.Browse(newcomer)

	tab.Open(paths.Home)
	tab.Await("main", "no role")
	tab.Await("main", "it@example.com")
	tab.Open(paths.Account)
	tab.Fill("current_password", goodPassword)
	tab.Fill("password", goodPassword+"!")
	tab.Fill("repeated", goodPassword+"!")
	tab.Follow("#change-password")
	tab.Await("main", "Your password is changed")
	tab.Click(".menu summary")
	tab.Follow(".menu button")
	tab.Await("main", "You have signed out")
}
