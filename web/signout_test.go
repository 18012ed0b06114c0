package web_test

import (
	"testing"

	"github.com/featreg/featreg/internal/testkit/pages"
	"github.com/featreg/featreg/internal/testkit/site"
)

func TestBackAfterSigningOutAsksToSignIn(t *testing.T) {
	s := pages.New(t)
	s.Published(site.Clicks()...)
	tab := s.Browse(s.Owner)
	tab.Open("/features")
	tab.Await("main", "clicks_7d")
	tab.Click(".menu summary")
	tab.Follow(`form[action$="/signout"] button`)
	tab.Await("[role=status]", "You have signed out")

	tab.On("body", "e.id = 'signed-out', setTimeout(() => history.back())")
	if heading := tab.Text("body:not(#signed-out) h1"); heading != "Sign in" {
		t.Errorf("Back shows %q", heading)
	}
}
