package api_test

import (
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestATokenNamesItsHolder(t *testing.T) {
	s := rest.New(t)
	me, err := s.Client(s.Owner).Me(t.Context())
	if err != nil || me.Name != "owner" {
		t.Fatalf("got %+v, %v", me, err)
	}
	stranger, err := client.New(s.URL, "not-a-token")
	site.Check(t, err)
	if _, err := stranger.Me(t.Context()); models.CodeOf(err) != models.Unauthenticated {
		t.Fatalf("got %v", err)
	}
}
