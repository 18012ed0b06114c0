package dgraph

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/featreg/featreg/internal/outbound"
	"github.com/featreg/featreg/models"
)

const (
	maxStatusBytes = 16 << 20 // /state lists every predicate
	maxNameChars   = 200
	maxIndexing    = 20
)

// Health asks the Alpha about itself, and then about its cluster. Only the first answer says whether it takes
// requests, and with ACLs only a guardian gets the second.
func (c *Client) Health(ctx context.Context) models.GraphHealth {
	health := models.GraphHealth{Address: c.base.Host, CheckedAt: time.Now(), Servers: []models.GraphServer{}}
	var own heartbeats
	if err := c.getStatus(ctx, "health", "", &own); err != nil {
		health.Fault = err.Error()
		return health
	}
	servers, err := c.cluster(ctx)
	if err != nil {
		health.ClusterFault = err.Error()
		servers = []models.GraphServer{own.describe(member{Address: own[0].Address, Group: own[0].Group})}
	}
	health.Servers = servers[:min(len(servers), models.MaxGraphServers)]
	return health
}

// cluster lists the servers, the unhealthy ones first. It takes them from /state, because /health?all gives no address
// for a server that has not answered since the Alpha started, and lists twice one that the Alpha knows by two names.
func (c *Client) cluster(ctx context.Context) ([]models.GraphServer, error) {
	var state membership
	if err := c.getStatus(ctx, "state", "", &state); err != nil {
		return nil, err
	}
	var all heartbeats
	if err := c.getStatus(ctx, "health", "all", &all); err != nil {
		return nil, err
	}
	var unhealthy, healthy []models.GraphServer
	for _, m := range state.members() {
		server := all.describe(m)
		if server.Healthy {
			healthy = append(healthy, server)
		} else {
			unhealthy = append(unhealthy, server)
		}
	}
	return slices.Concat(unhealthy, healthy), nil
}

// membership is the answer of /state.
type membership struct {
	Zeros  map[string]member `json:"zeros"`
	Groups map[string]struct {
		Members map[string]member `json:"members"`
	} `json:"groups"`
}

type member struct {
	Address string `json:"addr"`
	// Group is 0 for a Zero.
	Group  int  `json:"groupId"`
	Leader bool `json:"leader"`
}

func (m *membership) isEmpty() bool { return len(m.Zeros) == 0 }

// members are in the order of their groups and addresses.
func (m *membership) members() []member {
	members := slices.Collect(maps.Values(m.Zeros))
	for _, group := range m.Groups {
		members = slices.AppendSeq(members, maps.Values(group.Members))
	}
	slices.SortFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Address, b.Address))
	})
	return members
}

// heartbeats is the answer of /health: what the Alpha last heard from each server.
type heartbeats []heartbeat

type heartbeat struct {
	Address       string   `json:"address"`
	Group         int      `json:"group,string"`
	Status        string   `json:"status"`
	Version       string   `json:"version"`
	UptimeSeconds int64    `json:"uptime"`
	Indexing      []string `json:"indexing"`
}

func (h *heartbeats) isEmpty() bool { return len(*h) == 0 }

// describe says no more of an unhealthy member than who it is, since the rest would be out of date.
func (h *heartbeats) describe(m member) models.GraphServer {
	server := models.GraphServer{Address: models.Clip(m.Address, maxNameChars), Group: m.Group}
	at := slices.IndexFunc(*h, func(beat heartbeat) bool {
		return beat.Address == m.Address && beat.Status == "healthy"
	})
	if at < 0 {
		return server
	}
	beat := (*h)[at]
	server.Healthy = true
	server.Leader = m.Leader
	server.Version = models.Clip(beat.Version, maxNameChars)
	server.StartedAt = time.Now().Add(-time.Duration(beat.UptimeSeconds) * time.Second).Truncate(time.Second)
	slices.Sort(beat.Indexing)
	for _, predicate := range beat.Indexing[:min(len(beat.Indexing), maxIndexing)] {
		server.Indexing = append(server.Indexing, models.Clip(withoutNamespace(predicate), maxNameChars))
	}
	return server
}

// withoutNamespace turns Dgraph's inner name of a predicate, such as 0-user_id, into the usual one.
func withoutNamespace(predicate string) string {
	if _, name, found := strings.Cut(predicate, "-"); found {
		return name
	}
	return predicate
}

// statusAnswer is empty after decoding a refusal, or what some other program says.
type statusAnswer interface{ isEmpty() bool }

func (c *Client) getStatus(ctx context.Context, path, query string, into statusAnswer) error {
	address := c.base.JoinPath(path)
	address.RawQuery = query
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return fmt.Errorf("dgraph: build the request: %w", outbound.WithoutURL(err))
	}
	status, body, err := c.send(request, maxStatusBytes)
	if err != nil {
		return err
	}
	if status == http.StatusOK && json.Unmarshal(body, into) == nil && !into.isEmpty() {
		return nil
	}
	if status == http.StatusServiceUnavailable { // it is starting or draining, and says so in plain text
		return &Error{Status: status, Message: fmt.Sprintf("%.*q", maxErrorChars, body)}
	}
	if _, err := c.decode(status, body); err != nil {
		return err
	}
	return unexpected(status, body)
}
