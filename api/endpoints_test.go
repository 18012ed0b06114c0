package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/notify"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/models"
)

func TestOnlyAnAdminOfAllTeamsManagesEndpoints(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	hook := receiver.New(t)
	ctx := t.Context()
	settings := hook.Endpoint("hook")
	added, err := s.Client(s.Admin).AddEndpoint(ctx, settings)
	assert.NoError(t, err)
	for _, actor := range []state.Actor{s.Reviewer, s.Router, s.Person("ads-admin", "admin@ads")} {
		c := s.Client(actor)
		for i, err := range []error{
			assert.ErrorOf(c.Endpoints(ctx)), assert.ErrorOf(c.Endpoint(ctx, added.ID)),
			assert.ErrorOf(c.AddEndpoint(ctx, settings)),
			assert.ErrorOf(c.UpdateEndpoint(ctx, added.ID, settings)), c.DeleteEndpoint(ctx, added.ID),
			assert.ErrorOf(c.TestEndpoint(ctx, added.ID)),
			assert.ErrorOf(c.Deliveries(ctx, added.ID, "", client.Window{})),
			assert.ErrorOf(c.Redeliver(ctx, added.ID, 1)), assert.ErrorOf(c.SkipDelivery(ctx, added.ID, 1)),
		} {
			if models.CodeOf(err) != models.Forbidden {
				t.Errorf("call %d by %s: %v", i, actor.Name, err)
			}
		}
	}
}

func TestAnEndpointsLifeOverREST(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	hook := receiver.New(t)
	ctx := t.Context()
	receiver.Notify(t, s.Services, notify.Config{})
	c := s.Client(s.Admin)
	added, err := c.AddEndpoint(ctx, hook.Endpoint("hook"))
	if err != nil || added.Secret != models.Mask || strings.Contains(added.URL, receiver.Token) {
		t.Fatalf("added %+v, %v", added, err)
	}
	if _, err := c.AddEndpoint(ctx, hook.Endpoint("Hook")); models.CodeOf(err) != models.Invalid {
		t.Fatalf("a second endpoint of the same name: %v", err)
	}
	added.Teams = []string{"nobody"}
	if _, err := c.UpdateEndpoint(ctx, added.ID, added); models.CodeOf(err) != models.Invalid {
		t.Fatalf("an unknown team: %v", err)
	}
	added.Teams, added.Language = nil, "zh"
	_, err = c.UpdateEndpoint(ctx, added.ID, added)
	assert.NoError(t, err)

	hook.Answer(http.StatusBadGateway, "down")
	failed, err := c.TestEndpoint(ctx, added.ID)
	if err != nil || failed.Error != "HTTP 502 down" {
		t.Fatalf("tested: %+v, %v", failed, err)
	}
	hook.Answer(http.StatusOK, "")
	_, err = c.Redeliver(ctx, added.ID, failed.ID)
	assert.NoError(t, err)
	if got := hook.Await(2)[1].Event().Data; !strings.Contains(got.Text, "测试消息") || got.URL != "" {
		t.Fatalf("received %+v", got)
	}
	if _, err := c.SkipDelivery(ctx, added.ID, failed.ID); models.CodeOf(err) != models.Conflicting {
		t.Fatalf("skipping what has failed: %v", err)
	}
	if log, err := c.Deliveries(ctx, added.ID, models.DeliveryFailed, client.Window{}); err != nil || log.Total != 1 ||
		log.Items[0].ID != failed.ID {
		t.Fatalf("the failures: %+v, %v", log, err)
	}
	if all, err := c.Endpoints(ctx); err != nil || len(all) != 1 || all[0].Failed != 1 {
		t.Fatalf("the list: %+v, %v", all, err)
	}

	assert.NoError(t, c.DeleteEndpoint(ctx, added.ID))
	if _, err := c.Endpoint(ctx, added.ID); models.CodeOf(err) != models.NotFound {
		t.Fatalf("after the delete: %v", err)
	}
}
