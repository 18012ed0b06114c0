package notify

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/notify/notifystore"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Endpoints lists where notifications go, oldest first. Like all that concerns endpoints,
// it takes an admin of all teams: an endpoint makes featreg call an address.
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
	endpoint, err := manageEndpoint(c, id)
	if err != nil {
		return models.EndpointStatus{}, err
	}
	statuses, err := StatusOf(c, endpoint)
	return statuses[0], err
}

func StatusOf(c *state.Call, endpoints ...models.Endpoint) ([]models.EndpointStatus, error) {
	statuses, ids := make([]models.EndpointStatus, len(endpoints)), make([]int64, len(endpoints))
	for i, endpoint := range endpoints {
		statuses[i].Endpoint, ids[i] = maskEndpoint(endpoint), endpoint.ID
	}
	counts, err := notifystore.CountQueues(c.DB, ids)
	for _, count := range counts {
		if status := &statuses[slices.Index(ids, count.EndpointID)]; count.Status == models.DeliveryPending {
			status.Pending, status.Error = count.Count, count.Error
		} else {
			status.Failed = count.Count
		}
	}
	return statuses, err
}

// manageEndpoint returns an endpoint with its secrets, if the actor may manage it.
func manageEndpoint(c *state.Call, id int64) (models.Endpoint, error) {
	if err := c.Require(auth.Manage, auth.Everywhere); err != nil {
		return models.Endpoint{}, err
	}
	endpoint, found := c.FindEndpoint(id)
	if !found {
		return endpoint, models.Refuse(models.NotFound, "there is no endpoint %s", id)
	}
	return endpoint, nil
}

// AddEndpoint adds an endpoint. It hears of what happens from now on.
func (s *Service) AddEndpoint(ctx context.Context, actor state.Actor, endpoint models.Endpoint) (models.Endpoint, error) {
	endpoint.ID = 0
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Endpoint, error) {
		if err := tx.Require(auth.Manage, auth.Everywhere); err != nil {
			return models.Endpoint{}, err
		}
		if len(tx.Endpoints) >= MaxEndpoints {
			return models.Endpoint{}, models.Refuse(models.TooLarge, "there can be at most %s endpoints", MaxEndpoints)
		}
		return saveEndpoint(tx, endpoint, "endpoint.added")
	})
}

// UpdateEndpoint replaces an endpoint's settings. A masked URL or secret keeps the stored
// one. What waits in its queue is tried again at once, with the new settings.
func (s *Service) UpdateEndpoint(ctx context.Context, actor state.Actor, id int64, endpoint models.Endpoint) (models.Endpoint, error) {
	endpoint.ID = id
	return state.WriteValue(ctx, s.replica, actor, func(tx *state.Tx) (models.Endpoint, error) {
		stored, err := manageEndpoint(tx.Call, id)
		if err != nil {
			return models.Endpoint{}, err
		}
		if endpoint.Channel != stored.Channel {
			return models.Endpoint{}, models.RefuseField("channel", "an endpoint keeps its channel; add another endpoint instead")
		}
		if err := unmaskEndpoint(&endpoint, stored); err != nil {
			return models.Endpoint{}, err
		}
		if err := notifystore.RetryNow(tx.DB, id); err != nil {
			return models.Endpoint{}, err
		}
		return saveEndpoint(tx, endpoint, "endpoint.updated")
	})
}

func saveEndpoint(tx *state.Tx, endpoint models.Endpoint, action string) (saved models.Endpoint, err error) {
	if err := checkEndpoint(&endpoint); err != nil {
		return saved, err
	}
	if slices.ContainsFunc(tx.Endpoints, func(e models.Endpoint) bool { return e.ID != endpoint.ID && strings.EqualFold(e.Name, endpoint.Name) }) {
		return saved, models.RefuseField("name", "there is already an endpoint called %q", endpoint.Name)
	}
	if endpoint.Teams, err = existingTeams(tx.Call, endpoint.Teams); err != nil {
		return saved, err
	}
	return storeEndpoint(tx, endpoint, action)
}

func storeEndpoint(tx *state.Tx, endpoint models.Endpoint, action string) (models.Endpoint, error) {
	tx.AccessChanged()
	if err := store.SaveEndpoint(tx.DB, &endpoint); err != nil {
		return models.Endpoint{}, err
	}
	settings, err := json.Marshal(maskEndpoint(endpoint))
	if err != nil {
		return models.Endpoint{}, err
	}
	return maskEndpoint(endpoint), tx.Audit(action, EndpointSubject(endpoint.ID), string(settings))
}

// existingTeams refuses a misspelt team, which would silence an endpoint without a sign.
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
		endpoint, err := manageEndpoint(tx.Call, id)
		if err != nil {
			return err
		}
		tx.AccessChanged()
		if err := store.DeleteEndpoint(tx.DB, id); err != nil {
			return err
		}
		return tx.Audit("endpoint.deleted", EndpointSubject(id), endpoint.Name)
	})
}

func EndpointSubject(id int64) string { return "endpoint/" + strconv.FormatInt(id, 10) }
