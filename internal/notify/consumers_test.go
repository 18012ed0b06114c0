package notify_test

import (
	"encoding/json"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/receiver"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestAnEndpointGetsOneShortMessageHoweverManyTeamsAreAsked(t *testing.T) {
	t.Parallel()
	f := sending(t, testkit.SQLite(t))
	f.Published(site.SharedSource(500, 500)...)
	everyone, oneTeam := receiver.New(t), receiver.New(t)
	all := f.add(everyone.Endpoint("Everyone"))
	filtered := oneTeam.Endpoint("One team")
	filtered.Teams = []string{"team-499"}
	filtered.Language = "zh"
	f.add(filtered)
	filtered.Name = "Unconcerned"
	filtered.Teams = []string{models.DefaultTeam}
	unconcerned := f.add(filtered)

	f.Proposed(site.MoveSharedSource("new"))
	assert.Len(t, f.deliveries(all), 1)
	assert.Len(t, f.deliveries(unconcerned), 0)
	var event struct {
		Data struct {
			Teams, Asked []string
			Consumers    int
			Text         string
		}
	}
	assert.NoError(t, json.Unmarshal(everyone.Await(1)[0].Body, &event))
	assert.Equal(t, event.Data.Teams, []string{"platform"})
	assert.Len(t, event.Data.Asked, 20)
	assert.Equal(t, event.Data.Consumers, 500)
	assert.Contains(t, event.Data.Text, "Asked, because they read through it: team-0", "read through it: 500")
	assert.Contains(t, oneTeam.Await(1)[0].Event().Data.Text, "需要审核的团队：team-499\n")
}

func TestPersonalMailReachesAskedReviewersAndToldOwners(t *testing.T) {
	t.Parallel()
	f := idle(t, testkit.SQLite(t))
	f.Published(site.SharedSource(2, 2)...)
	policy := models.Policy{Approvals: 1, RiskyApprovals: 1, OnlyTold: true}
	assert.Must(f.SaveTeam(t.Context(), f.Admin, models.Team{Name: "team-1", Policy: policy}))(t)
	people := map[string]models.Grant{
		"asked": "reviewer@team-0", "bystander": "owner@team-0", "told": "owner@team-1", "late": "owner@ads",
	}
	for name, role := range people {
		f.Person(name, role)
		f.giveEmail(name)
	}
	late := f.Approved(f.Proposed(
		site.Put(models.Feature, 7, `{"team": "ads", "source_id": 1, "feature_config": {"field": "late"}}`)))
	endpoint := newPostOffice(t, models.SchemePlainSMTP).endpoint()
	endpoint.Mail.Personal = true
	id := f.add(endpoint)

	move := f.Proposed(site.MoveSharedSource("new"))
	assert.Must(f.Publish(t.Context(), f.Owner, late.ID, models.Publication{}))(t)
	f.Shipped(move)
	topicAndRecipient := func(d models.Delivery) string { return string(d.Topic) + " " + d.Recipient }
	assert.Equal(t, each(f.deliveries(id), topicAndRecipient), []string{
		"review.requested asked@example.com",
		"review.requested told@example.com",
		"release.published late@example.com",
		"release.published told@example.com",
	})
}
