package api_test

import (
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestImpactShowsASampleKeyBeforeAndAfter(t *testing.T) {
	s := rest.New(t)
	s.Published(site.Clicks()...)
	change := s.Proposed(site.Put(models.Registration, 500231, `{"key_prefix": "u: "}`),
		site.Put(models.Feature, 100231, `{"feature_config": {"field": "c"}}`))

	impact, err := s.Client(s.Viewer).Impact(t.Context(), change.ID, models.KeyInput{Key: "9"}, client.Window{Limit: 1})
	assert.NoError(t, err)
	if impact.Total != 2 || impact.Next == "" || impact.KeyChanges != 1 || len(impact.Items) != 1 {
		t.Fatalf("got %+v", impact)
	}
	if first := impact.Items[0]; !first.ChangesKey || first.Before.ID != "u_9" ||
		first.After.Description.String() != "HGET u: 9 c on user-clicks" {
		t.Errorf("got %+v, from %+v to %+v", first, first.Before, first.After)
	}
}
