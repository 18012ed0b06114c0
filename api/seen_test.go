package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAWriteThatNamesWhatItSawUndoesNoOtherWrite(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	s.Published(site.Clicks()...)
	ctx, admin := t.Context(), s.Client(s.Admin)
	assert.Must(admin.AddEndpoint(ctx, receiver.New(t).Endpoint("hook")))(t)
	s.Approved(s.Proposed(describeClicks("Later")))
	later := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)

	for _, test := range []struct {
		line, body string
		look       func() models.Seen
	}{
		{
			line: "PATCH /users/viewer",
			body: `{"roles": ["owner"]}`,
			look: func() models.Seen { return assert.Must(admin.User(ctx, "viewer"))(t).Seen },
		},
		{
			line: "PUT /teams/default",
			body: `{"description": "Rest", "policy": {"approvals": 1, "risky_approvals": 1}}`,
			look: func() models.Seen { return assert.Must(admin.Teams(ctx))(t)[0].Seen },
		},
		{
			line: "POST /map-funcs",
			body: `{"name": "double", "description": "A number"}`,
			look: func() models.Seen { return assert.Must(admin.MapFuncs(ctx))(t)[0].Seen },
		},
		{
			line: "PUT /endpoints/1",
			body: `{"name": "chat", "channel": "webhook", "url": "http://127.0.0.1:1/", "disabled": true, "secret": "` +
				models.NewWebhookSecret() + `"}`,
			look: func() models.Seen { return assert.Must(admin.Endpoint(ctx, 1))(t).Seen },
		},
		{
			line: "POST /changes/2/schedule",
			body: `{"at": "` + later + `"}`,
			look: func() models.Seen { return assert.Must(admin.Rollout(ctx, 2))(t).Seen },
		},
	} {
		send := func(seen models.Seen) reply {
			return curl(t, s, s.Token(s.Admin), test.line+"?seen="+string(seen), test.body)
		}
		succeeds := func(answer reply) {
			assert.True(t, answer.status < http.StatusMultipleChoices, "%s: %+v", test.line, answer)
		}
		seen := test.look()
		succeeds(send(seen))
		send(seen).is(t, http.StatusConflict)
		succeeds(send(test.look()))
		succeeds(curl(t, s, s.Token(s.Admin), test.line, test.body)) // as released callers send it
		send("").is(t, http.StatusUnprocessableEntity)               // as a script does that lost the code
	}

	taken := models.Team{Name: models.DefaultTeam, Policy: models.DefaultPolicy()}
	_, err := admin.SaveTeam(client.WithSeen(ctx, models.SeenNothing), taken)
	assert.Refused(t, err, models.Conflicting, "the team default has changed")
	curl(t, s, s.Token(s.Admin), "POST /tokens?seen=1", "{}").is(t, http.StatusUnprocessableEntity)
}

func TestThePlansCodeSaysNothingOfATypedSecret(t *testing.T) {
	t.Parallel()
	s := rest.New(t)
	planWith := func(password string) models.Seen {
		config := `{"source_type": 3, "source_config": {"clientId": "c", "password": "` + password + `"}}`
		ops := []models.Op{site.Put(models.Datasource, 1, config)}
		return assert.Must(s.Client(s.Owner).Plan(t.Context(), ops))(t).Seen
	}
	assert.Equal(t, planWith("one guess"), planWith("another"))
}
