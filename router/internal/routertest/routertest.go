// Package routertest builds routers for tests.
package routertest

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router"
	"github.com/featreg/featreg/router/store"
)

// Rig is a router with a folder of its own.
type Rig struct {
	*router.Router
	Dir string
	t   testing.TB
	log string // the path of its log
}

// New starts a router, on the usual stores unless some are given.
func New(t testing.TB, stores ...store.Type) *Rig {
	dir := t.TempDir()
	log := assert.Must(os.Create(filepath.Join(t.TempDir(), "log")))(t)
	t.Cleanup(func() { _ = log.Close() })
	r := router.New(router.Options{
		Clients:        os.DirFS(dir),
		Stores:         stores,
		RescanInterval: 20 * time.Millisecond,
		Logger:         slog.New(slog.NewTextHandler(log, nil)),
	})
	t.Cleanup(r.Close)
	return &Rig{Router: r, Dir: dir, t: t, log: log.Name()}
}

// Log returns what the router has logged so far.
func (r *Rig) Log() string {
	r.t.Helper()
	return string(assert.Must(os.ReadFile(r.log))(r.t))
}

// Deploy writes a client file, all at once.
func (r *Rig) Deploy(name, content string) {
	r.t.Helper()
	draft := filepath.Join(r.Dir, ".draft")
	assert.NoError(r.t, os.WriteFile(draft, []byte(content), 0o600))
	assert.NoError(r.t, os.Rename(draft, filepath.Join(r.Dir, name)))
}

// Put applies items.
func (r *Rig) Put(items ...*models.Item) {
	edits := make([]models.Edit, len(items))
	for i, item := range items {
		edits[i] = models.EditOf(nil, item)
	}
	r.Apply(edits)
}

// PutRedisFeature applies source 1, on the client file c.json, and its feature 1, which reads the field f.
func (r *Rig) PutRedisFeature() {
	r.Put(Source(1, models.SourceRedis, `{"clientId":"c"}`), Feature(1, 1, `{"field":"f"}`))
}

// Read reads a batch that must not be refused.
func (r *Rig) Read(ids []string, featureIDs ...int64) *router.Result {
	r.t.Helper()
	result, err := r.GetFeatureBatch(r.t.Context(), ids, featureIDs)
	assert.NoError(r.t, err)
	return result
}

// SameJSON fails the test unless got, written as JSON, is want.
func SameJSON(t testing.TB, got any, want models.JSON) {
	t.Helper()
	text, err := json.Marshal(got)
	assert.NoError(t, err)
	if !models.JSON(text).Equal(want) {
		t.Errorf("got  %s\nwant %s", text, want.Compact())
	}
}

// Redisson returns the client file for one server, or for a cluster. Its timeout allows for a loaded machine.
func Redisson(servers ...*testkit.RedisServer) string {
	if len(servers) == 1 {
		return fmt.Sprintf(`{"singleServerConfig": {"address": "redis://%s", "timeout": 40000}}`, servers[0].Addr)
	}
	const cluster = `{"clusterServersConfig": {"nodeAddresses": ["redis://%s", "redis://%s"], "timeout": 40000}}`
	return fmt.Sprintf(cluster, servers[0].Addr, servers[1].Addr)
}

// Source returns a data source.
func Source(id, sourceType int64, config string) *models.Item {
	return item(models.Datasource, `{"source_id": %d, "source_type": %d, "source_config": %s}`, id, sourceType, config)
}

// Feature returns a feature.
func Feature(id, sourceID int64, config string) *models.Item {
	return item(models.Feature, `{"feature_id": %d, "source_id": %d, "feature_config": %s}`, id, sourceID, config)
}

// Registration returns a registration that is read through the router.
func Registration(id, featureID, keyType int64, prefix, suffix, mapFunc, config string) *models.Item {
	return item(models.Registration, `{"register_id": %d, "feature_id": %d, "register_type": 0, "key_type": %d,
		"key_prefix": %q, "key_suffix": %q, "map_func": %q, "register_config": %s}`,
		id, featureID, keyType, prefix, suffix, mapFunc, config)
}

func item(kind models.Kind, format string, args ...any) *models.Item {
	return models.ItemOf(kind, models.JSON(fmt.Sprintf(format, args...)).Object())
}
