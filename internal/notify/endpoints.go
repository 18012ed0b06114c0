package notify

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/auditlog"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Endpoints lists where notifications go, oldest first. Every use case about endpoints needs
// an admin of all teams, because an endpoint makes featreg call an address.
func (s *Service) Endpoints(ctx context.Context, actor state.Actor) ([]models.EndpointStatus, error) {
	c, err := s.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return nil, err
	}
	return StatusOf(c, c.Endpoints...)
}

// Endpoint returns one endpoint.
func (s *Service) Endpoint(ctx context.Context, actor state.Actor, id int64) (models.EndpointStatus, error) {
	c, err := s.replica.ReadAsAdmin(ctx, actor)
	if err != nil {
		return models.EndpointStatus{}, err
	}
	endpoint, err := endpointForAdmin(c, id)
	if err != nil {
		return models.EndpointStatus{}, err
	}
	statuses, err := StatusOf(c, endpoint)
	if err != nil {
		return models.EndpointStatus{}, err
	}
	return statuses[0], nil
}

// StatusOf returns endpoints with their secrets masked, and with the state of their queues.
// The caller has checked that the actor may see them.
func StatusOf(c *state.Call, endpoints ...models.Endpoint) ([]models.EndpointStatus, error) {
	statuses := make([]models.EndpointStatus, len(endpoints))
	ids := make([]int64, len(endpoints))
	for i, endpoint := range endpoints {
		statuses[i].Endpoint = maskEndpoint(endpoint)
		ids[i] = endpoint.ID
	}
	counts, err := notifystore.CountQueues(c.DB, ids)
	if err != nil {
		return nil, err
	}
	for _, count := range counts {
		status := &statuses[slices.Index(ids, count.EndpointID)]
		if count.Status == models.DeliveryPending {
			status.Pending = count.Count
			status.Error = count.Error
		} else {
			status.Failed = count.Count
		}
	}
	return statuses, nil
}

// endpointForAdmin returns an endpoint with its secrets, if the actor may manage it.
func endpointForAdmin(c *state.Call, id int64) (models.Endpoint, error) {
	if err := c.Require(auth.Manage, auth.Everywhere); err != nil {
		return models.Endpoint{}, err
	}
	endpoint, found := c.FindEndpoint(id)
	if !found {
		return models.Endpoint{}, models.Refuse(models.NotFound, "there is no endpoint %s", id)
	}
	return endpoint, nil
}

// AddEndpoint adds an endpoint. It hears of what happens from now on.
func (s *Service) AddEndpoint(
	ctx context.Context, actor state.Actor, endpoint models.Endpoint,
) (models.Endpoint, error) {
	endpoint.ID = 0
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Endpoint, error) {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return models.Endpoint{}, err
		}
		if len(tx.Endpoints) >= MaxEndpoints {
			return models.Endpoint{}, models.Refuse(models.TooLarge,
				"there can be at most %s endpoints", MaxEndpoints)
		}
		return checkAndSave(tx, endpoint, "endpoint.added")
	})
}

// UpdateEndpoint replaces an endpoint's settings. A masked URL or secret keeps the stored
// one. What waits in its queue is tried again at once, with the new settings.
func (s *Service) UpdateEndpoint(
	ctx context.Context, actor state.Actor, id int64, endpoint models.Endpoint,
) (models.Endpoint, error) {
	endpoint.ID = id
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Endpoint, error) {
		stored, err := endpointForAdmin(tx.Call, id)
		if err != nil {
			return models.Endpoint{}, err
		}
		if err := requireSeenEndpoint(actor, stored); err != nil {
			return models.Endpoint{}, err
		}
		if endpoint.Channel != stored.Channel {
			return models.Endpoint{}, models.RefuseField("channel",
				"an endpoint keeps its channel; add another endpoint instead")
		}
		if err := unmaskEndpoint(&endpoint, stored); err != nil {
			return models.Endpoint{}, err
		}
		if err := notifystore.RetryNow(tx.DB, id); err != nil {
			return models.Endpoint{}, err
		}
		return checkAndSave(tx, endpoint, "endpoint.updated")
	})
}

func requireSeenEndpoint(actor state.Actor, stored models.Endpoint) error {
	return actor.RequireSeen(models.Say("the endpoint %s", stored.Name), models.SeenOf(maskEndpoint(stored)))
}

func checkAndSave(tx *state.Tx, endpoint models.Endpoint, action string) (models.Endpoint, error) {
	if err := checkEndpoint(&endpoint); err != nil {
		return models.Endpoint{}, err
	}
	hasSameName := func(other models.Endpoint) bool {
		return other.ID != endpoint.ID && strings.EqualFold(other.Name, endpoint.Name)
	}
	if slices.ContainsFunc(tx.Endpoints, hasSameName) {
		return models.Endpoint{}, models.RefuseField("name", "there is already an endpoint called %q", endpoint.Name)
	}
	teams, err := existingTeams(tx.Call, endpoint.Teams)
	if err != nil {
		return models.Endpoint{}, err
	}
	endpoint.Teams = teams
	return saveEndpoint(tx, endpoint, action)
}

// saveEndpoint stores an endpoint, audits the action, and returns the endpoint with its secrets masked.
func saveEndpoint(tx *state.Tx, endpoint models.Endpoint, action string) (models.Endpoint, error) {
	tx.AccessChanged()
	if err := store.SaveEndpoint(tx.DB, &endpoint); err != nil {
		return models.Endpoint{}, err
	}
	if err := tx.Audit(action, EndpointSubject(endpoint.ID), auditDetail(tx.View, endpoint)); err != nil {
		return models.Endpoint{}, err
	}
	return maskEndpoint(endpoint), nil
}

// auditDetail says how an endpoint differs from the view's. Of its URL and secret it tells no more than a mask does,
// and that they were replaced.
func auditDetail(view *state.View, endpoint models.Endpoint) string {
	type audited struct {
		models.Endpoint
		Replaced []string `json:"replaced"`
	}
	stored, existed := view.FindEndpoint(endpoint.ID)
	before, after := audited{Endpoint: maskEndpoint(stored)}, audited{Endpoint: maskEndpoint(endpoint)}
	before.Secret = ""
	after.Secret = ""
	if !existed {
		return auditlog.Fields(after)
	}
	if stored.URL != endpoint.URL && before.URL == after.URL {
		after.Replaced = append(after.Replaced, "url")
	}
	if stored.Secret != endpoint.Secret {
		after.Replaced = append(after.Replaced, "secret")
	}
	return auditlog.Changes(before, after)
}

// existingTeams refuses a misspelt team, which would silence an endpoint without anyone noticing.
func existingTeams(c *state.Call, names []string) ([]string, error) {
	var teams []string
	for _, name := range names {
		handle, _ := models.Handle(name)
		if _, exists := c.Directory.Team(handle); !exists {
			return nil, models.RefuseField("teams", "there is no team %q", name)
		}
		teams = append(teams, handle)
	}
	slices.Sort(teams)
	return slices.Compact(teams), nil
}

// DeleteEndpoint removes an endpoint, with its queue and its log.
func (s *Service) DeleteEndpoint(ctx context.Context, actor state.Actor, id int64) error {
	return s.replica.Write(ctx, actor, func(tx *state.Tx) error {
		endpoint, err := endpointForAdmin(tx.Call, id)
		if err != nil {
			return err
		}
		if err := requireSeenEndpoint(actor, endpoint); err != nil {
			return err
		}
		tx.AccessChanged()
		if err := store.DeleteEndpoint(tx.DB, id); err != nil {
			return err
		}
		return tx.Audit("endpoint.deleted", EndpointSubject(id), endpoint.Name)
	})
}

// EndpointSubject names an endpoint in the audit log.
func EndpointSubject(id int64) string { return "endpoint/" + strconv.FormatInt(id, 10) }
