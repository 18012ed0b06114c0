package registry

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/featreg/featreg/auth"
	"github.com/featreg/featreg/internal/store"
	"github.com/featreg/featreg/models"
)

// Endpoints lists where notifications go, oldest first. Like all that concerns endpoints,
// it takes an admin of all teams: an endpoint makes featreg call an address.
func (r *Registry) Endpoints(ctx context.Context, actor Actor) ([]models.EndpointStatus, error) {
	c, err := r.readAsAdmin(ctx, actor)
	if err != nil {
		return nil, err
	}
	return c.statusOf(c.endpoints...)
}

// Endpoint returns one endpoint.
func (r *Registry) Endpoint(ctx context.Context, actor Actor, id int64) (models.EndpointStatus, error) {
	c, err := r.readAsAdmin(ctx, actor)
	if err != nil {
		return models.EndpointStatus{}, err
	}
	endpoint, err := c.manageEndpoint(id)
	if err != nil {
		return models.EndpointStatus{}, err
	}
	statuses, err := c.statusOf(endpoint)
	return statuses[0], err
}

func (r *Registry) readAsAdmin(ctx context.Context, actor Actor) (*call, error) {
	c, _ := r.read(ctx, actor) // managing includes reading
	return c, c.require(auth.Manage, auth.Everywhere)
}

func (c *call) statusOf(endpoints ...models.Endpoint) ([]models.EndpointStatus, error) {
	statuses, ids := make([]models.EndpointStatus, len(endpoints)), make([]int64, len(endpoints))
	for i, endpoint := range endpoints {
		statuses[i].Endpoint, ids[i] = endpoint.Masked(), endpoint.ID
	}
	counts, err := store.CountQueues(c.db, ids)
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
func (c *call) manageEndpoint(id int64) (models.Endpoint, error) {
	if err := c.require(auth.Manage, auth.Everywhere); err != nil {
		return models.Endpoint{}, err
	}
	endpoint, found := c.findEndpoint(id)
	if !found {
		return endpoint, models.Refuse(models.NotFound, "there is no endpoint %s", id)
	}
	return endpoint, nil
}

func (v *view) findEndpoint(id int64) (endpoint models.Endpoint, found bool) {
	at := slices.IndexFunc(v.endpoints, func(e models.Endpoint) bool { return e.ID == id })
	if at < 0 {
		return endpoint, false
	}
	return v.endpoints[at], true
}

// AddEndpoint adds an endpoint. It hears of what happens from now on.
func (r *Registry) AddEndpoint(ctx context.Context, actor Actor, endpoint models.Endpoint) (models.Endpoint, error) {
	endpoint.ID = 0
	return writeValue(ctx, r, actor, func(tx *txn) (models.Endpoint, error) {
		if err := tx.require(auth.Manage, auth.Everywhere); err != nil {
			return models.Endpoint{}, err
		}
		if len(tx.endpoints) >= models.MaxEndpoints {
			return models.Endpoint{}, models.Refuse(models.TooLarge, "there can be at most %s endpoints", models.MaxEndpoints)
		}
		return tx.saveEndpoint(endpoint, "endpoint.added")
	})
}

// UpdateEndpoint replaces an endpoint's settings. A masked URL or secret keeps the stored
// one. What waits in its queue is tried again at once, with the new settings.
func (r *Registry) UpdateEndpoint(ctx context.Context, actor Actor, id int64, endpoint models.Endpoint) (models.Endpoint, error) {
	endpoint.ID = id
	return writeValue(ctx, r, actor, func(tx *txn) (models.Endpoint, error) {
		stored, err := tx.manageEndpoint(id)
		if err != nil {
			return models.Endpoint{}, err
		}
		if endpoint.Channel != stored.Channel {
			return models.Endpoint{}, models.RefuseField("channel", "an endpoint keeps its channel; add another endpoint instead")
		}
		if err := endpoint.Unmask(stored); err != nil {
			return models.Endpoint{}, err
		}
		if err := store.RetryNow(tx.db, id); err != nil {
			return models.Endpoint{}, err
		}
		return tx.saveEndpoint(endpoint, "endpoint.updated")
	})
}

func (tx *txn) saveEndpoint(endpoint models.Endpoint, action string) (saved models.Endpoint, err error) {
	if err := endpoint.Check(); err != nil {
		return saved, err
	}
	if slices.ContainsFunc(tx.endpoints, func(e models.Endpoint) bool { return e.ID != endpoint.ID && strings.EqualFold(e.Name, endpoint.Name) }) {
		return saved, models.RefuseField("name", "there is already an endpoint called %q", endpoint.Name)
	}
	if endpoint.Teams, err = tx.existingTeams(endpoint.Teams); err != nil {
		return saved, err
	}
	return tx.storeEndpoint(endpoint, action)
}

func (tx *txn) storeEndpoint(endpoint models.Endpoint, action string) (models.Endpoint, error) {
	tx.accessChanged()
	if err := store.SaveEndpoint(tx.db, &endpoint); err != nil {
		return models.Endpoint{}, err
	}
	settings, err := json.Marshal(endpoint.Masked())
	if err != nil {
		return models.Endpoint{}, err
	}
	return endpoint.Masked(), tx.audit(action, endpointSubject(endpoint.ID), string(settings))
}

// existingTeams refuses a misspelt team, which would silence an endpoint without a sign.
func (c *call) existingTeams(names []string) ([]string, error) {
	var teams []string
	for _, name := range names {
		handle, _ := models.Handle(name)
		if _, exists := c.directory.Team(handle); !exists {
			return nil, models.RefuseField("teams", "there is no team %q", name)
		}
		teams = append(teams, handle)
	}
	slices.Sort(teams)
	return slices.Compact(teams), nil
}

// DeleteEndpoint removes an endpoint, with its queue and its log.
func (r *Registry) DeleteEndpoint(ctx context.Context, actor Actor, id int64) error {
	return r.write(ctx, actor, func(tx *txn) error {
		endpoint, err := tx.manageEndpoint(id)
		if err != nil {
			return err
		}
		tx.accessChanged()
		if err := store.DeleteEndpoint(tx.db, id); err != nil {
			return err
		}
		return tx.audit("endpoint.deleted", endpointSubject(id), endpoint.Name)
	})
}

func endpointSubject(id int64) string { return "endpoint/" + strconv.FormatInt(id, 10) }
