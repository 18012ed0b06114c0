package dgraph_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/graph/dgraph"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/graph"
	"github.com/featreg/featreg/models"
)

func healthAt(t *testing.T, address string) models.GraphHealth {
	client := assert.Must(dgraph.New(dgraph.Config{URL: address}))(t)
	defer client.Close()
	return client.Health(t.Context())
}

func TestHealthListsTheClustersServers(t *testing.T) {
	health := healthAt(t, graph.RealOrDouble(t).URL)
	assert.Equal(t, health.Fault+health.ClusterFault, "")
	assert.Len(t, health.Servers, 2)
	for group, server := range health.Servers {
		assert.Equal(t, server.Group, group)
		assert.True(t, server.Healthy && server.Leader && server.Version != "", "got %+v", server)
		assert.True(t, !server.StartedAt.IsZero() && server.StartedAt.Before(time.Now()), "got %+v", server)
	}
}

func TestHealthNamesAServerThatIsDown(t *testing.T) {
	alpha := graph.NewDgraph(t)
	for _, health := range []graph.Health{{ZeroDown: true, Indexing: true}, {ZeroNeverHeard: true, Indexing: true}} {
		alpha.SetHealth(health)
		servers := healthAt(t, alpha.URL).Servers
		assert.Len(t, servers, 2)
		assert.Equal(t, servers[0], models.GraphServer{Address: "zero-1:5080"})
		assert.Equal(t, servers[1].Indexing, []string{"user_id"})
	}
}

func TestHealthSaysWhatItCannotSee(t *testing.T) {
	alpha := graph.NewDgraph(t)
	alpha.SetHealth(graph.Health{Guarded: true})
	guarded := healthAt(t, alpha.URL)
	assert.Len(t, guarded.Servers, 1)
	assert.Contains(t, guarded.ClusterFault, "no accessJwt")

	for body, want := range map[string]string{
		"<html>": "unexpected answer", "[]": "unexpected answer", `{"data": {}}`: "unexpected answer",
		strings.Repeat(" ", 17<<20): "too large",
	} {
		other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(body))
		}))
		assert.Contains(t, healthAt(t, other.URL).Fault, want)
		other.Close()
	}

	closed := httptest.NewServer(nil)
	closed.Close()
	gone := healthAt(t, strings.Replace(closed.URL, "//", "//user:hunter2@", 1))
	assert.Contains(t, gone.Fault, "refused")
	assert.NotContains(t, gone.Address+gone.Fault, "hunter2")
}
