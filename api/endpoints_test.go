package api_test

import (
	"net/http"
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
	added := assert.Must(c.AddEndpoint(ctx, hook.Endpoint("hook")))(t)
	assert.Equal(t, added.Secret, models.Mask)
	assert.NotContains(t, added.URL, receiver.Token)
	assert.Refused(t, assert.ErrorOf(c.AddEndpoint(ctx, hook.Endpoint("Hook"))), models.Invalid) // the name is taken
	added.Teams = []string{"nobody"}
	assert.Refused(t, assert.ErrorOf(c.UpdateEndpoint(ctx, added.ID, added)), models.Invalid)
	added.Teams = nil
	added.Language = "zh"
	assert.Must(c.UpdateEndpoint(ctx, added.ID, added))(t)

	hook.Answer(http.StatusBadGateway, "down")
	failed := assert.Must(c.TestEndpoint(ctx, added.ID))(t)
	assert.Equal(t, failed.Error, "HTTP 502 down")
	failures := assert.Must(c.Deliveries(ctx, added.ID, models.DeliveryFailed, client.Window{}))(t)
	assert.Equal(t, failures.Total, 1)
	assert.Equal(t, failures.Items[0].ID, failed.ID)
	all := assert.Must(c.Endpoints(ctx))(t)
	assert.Len(t, all, 1)
	assert.Equal(t, all[0].Failed, 1)

	hook.Answer(http.StatusOK, "")
	assert.Must(c.Redeliver(ctx, added.ID, failed.ID))(t)
	received := hook.Await(2)[1].Event().Data
	assert.Contains(t, received.Text, "测试消息")
	assert.Equal(t, received.URL, "")
	assert.Refused(t, assert.ErrorOf(c.SkipDelivery(ctx, added.ID, failed.ID)), models.Conflicting)

	assert.Equal(t, assert.Must(c.Deliveries(ctx, added.ID, models.DeliveryFailed, client.Window{}))(t).Total, 0)
	assert.Equal(t, assert.Must(c.Endpoint(ctx, added.ID))(t).Failed, 0)

	assert.NoError(t, c.DeleteEndpoint(ctx, added.ID))
	assert.Refused(t, assert.ErrorOf(c.Endpoint(ctx, added.ID)), models.NotFound)
}
