package graph

import (
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// testMarker is a predicate that marks a Dgraph as the tests' own.
const testMarker = "featreg.test"

// RealOrDouble returns an empty graph: the Dgraph that FEATREG_TEST_DGRAPH names, or else a double. Faults work on
// both. There is one real Dgraph, so each call empties it, and such tests must not be parallel.
func RealOrDouble(t testing.TB) *Dgraph {
	t.Helper()
	address := os.Getenv("FEATREG_TEST_DGRAPH")
	if address == "" {
		return NewDgraph(t)
	}
	return Real(t, address)
}

// Real empties the Dgraph at a URL. It refuses one that has predicates, unless tests have used it before.
func Real(t testing.TB, address string) *Dgraph {
	t.Helper()
	target := assert.Must(url.Parse(address))(t)
	awaitTurn(t, target.Host)
	d := NewDgraph(t)
	d.backend = httputil.NewSingleHostReverseProxy(target)
	schema := d.Schema()
	for name := range schema {
		isFree := strings.HasPrefix(name, "dgraph.") || schema[testMarker] != ""
		assert.True(t, isFree, "tests would wipe the Dgraph at %s, but it has the predicate %s", address, name)
	}
	d.Alter(`{"drop_all": true}`)
	d.Alter(testMarker + ": bool .")
	return d
}

// turns holds this process's lock on each real Dgraph, until it exits. Packages are tested side by side.
var turns sync.Map

func awaitTurn(t testing.TB, host string) {
	t.Helper()
	if _, ok := turns.Load(host); ok {
		return
	}
	path := filepath.Join(os.TempDir(), "featreg-test-dgraph-"+url.QueryEscape(host))
	for {
		lock, err := vfs.Default.Lock(path)
		if err == nil {
			turns.Store(host, lock)
			return
		}
		assert.ErrorIs(t, err, syscall.EAGAIN)
		time.Sleep(100 * time.Millisecond)
	}
}
