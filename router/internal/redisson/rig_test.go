package redisson_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	rt "github.com/featreg/featreg/router/internal/routertest"
	"github.com/featreg/featreg/router/store"
)

// reader is a router whose feature 1 reads the field f of some hashes, which holds each one's own key.
type reader struct {
	*rt.Rig
	t   *testing.T
	ids []string
}

func newReader(t *testing.T, file string, ids []string, stores ...store.Type) *reader {
	r := &reader{Rig: rt.New(t, stores...), t: t, ids: ids}
	r.Deploy("c.json", file)
	r.PutRedisFeature()
	return r
}

// write stores the hashes that a reader expects, and returns their keys.
func write(server *testkit.RedisServer, prefix string, count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = fmt.Sprint(prefix, i)
		server.Do("HSET", ids[i], "f", ids[i])
	}
	return ids
}

// readAll returns an error unless a read gives every value. A false miss fails the test at once.
func (r *reader) readAll() error {
	r.t.Helper()
	result := r.Read(r.ids, 1)
	if err := result.Failure(1); err != nil {
		return err
	}
	for _, id := range r.ids {
		if got, _ := result.Get(id, 1); got != id {
			r.t.Fatalf("%s reads as %q, with no error", id, got)
		}
	}
	return nil
}

func (r *reader) mustReadAll() {
	r.t.Helper()
	assert.NoError(r.t, r.readAll())
}

// awaitReadsFrom reads until one read reaches each of the busy servers, and none of the idle ones.
func (r *reader) awaitReadsFrom(busy, idle servers) {
	r.t.Helper()
	testkit.Eventually(r.t, func() error {
		for _, server := range slices.Concat(busy, idle) {
			server.Do("CONFIG", "RESETSTAT")
		}
		r.mustReadAll()
		for _, server := range slices.Concat(busy, idle) {
			wasRead := strings.Contains(server.Do("INFO", "commandstats"), "hmget")
			if wasRead != slices.Contains(busy, server) {
				return fmt.Errorf("that %s was read is %t", server.Addr, wasRead)
			}
		}
		return nil
	})
}

func (r *reader) awaitLog(text string) {
	r.t.Helper()
	testkit.Eventually(r.t, func() error {
		if log := r.Log(); !strings.Contains(log, text) {
			return fmt.Errorf("the log lacks %q: %s", text, log)
		}
		return nil
	})
}

type servers = []*testkit.RedisServer

// patient allows for a loaded machine, and looks for changes often.
const patient = `"timeout": 40000, "scanInterval": 50`

func singleFile(server *testkit.RedisServer, settings string) string {
	return fmt.Sprintf(`{"singleServerConfig": {"address": "redis://%s", %s, %s}}`, server.Addr, patient, settings)
}

func clusterFile(node *testkit.RedisServer, settings string) string {
	const file = `{"clusterServersConfig": {"nodeAddresses": ["redis://%s"], %s, %s}}`
	return fmt.Sprintf(file, node.Addr, patient, settings)
}
