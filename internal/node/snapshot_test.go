package node_test

import (
	"archive/tar"
	"net/http"
	"net/http/httptest"
	"os"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestASecondNodeWarmsFromTheFirstAndGoesOnFromItsOffsets(t *testing.T) {
	t.Parallel()
	k := newKafka(t)
	k.send(0, update("a", `{"n":1}`), update("b", `{"n":1}`))
	k.send(1, update("c", `{"n":1}`))
	first := start(t, node.Config{Kafka: k.config(), Token: "example"})
	first.await(ready)
	first.put("a", `{"n":2}`) // which a replay would undo

	var asked atomic.Int32
	busyAtFirst := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		first.Routes().ServeHTTP(w, r)
	}))
	defer busyAtFirst.Close()
	config := node.Config{
		Dir:       t.TempDir(),
		Kafka:     k.config(),
		WarmFrom:  peers(t, busyAtFirst.URL),
		WarmToken: "example",
	}
	second := start(t, config)
	if status := second.await(ready); status.Applied != 0 {
		t.Errorf("it read %d messages again", status.Applied)
	}
	k.send(0, update("b", `{"n":3}`))
	second.awaitAnswer("b", `200 {"n":3}`)
	assert.NoError(t, second.stop())

	second = start(t, config)
	second.await(ready)
	assert.HasPrefix(t, second.getBatch(`{"keys":["a","b","c"]}`), `200 {"results":[{"n":2},{"n":3},{"n":1}]}`)
	if asked.Load() != 2 {
		t.Errorf("it asked for a snapshot %d times", asked.Load())
	}
}

func TestAFailedWarmStartLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	withoutEnd := func(name string) string {
		peer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/x-tar")
			_ = tar.NewWriter(w).WriteHeader(&tar.Header{Name: name})
		}))
		t.Cleanup(peer.Close)
		return peer.URL
	}
	dir := t.TempDir()
	guarded := start(t, node.Config{Token: "example"})
	bad := []string{withoutEnd("000001.sst"), withoutEnd("../outside"), guarded.url}
	n := start(t, node.Config{Dir: dir, WarmFrom: peers(t, bad...)})
	<-n.ran
	err := n.stop()
	assert.ErrorContains(t, err, "broke off", "not one of a store's files", "--warm-token")
	assert.HasPrefix(t, err.Error(), "no node gave a snapshot")
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Errorf("beside the lock, the folder has %v, %v", left, err)
	}

	good := start(t, node.Config{})
	good.put("a", "{}")
	start(t, node.Config{Dir: dir, WarmFrom: peers(t, append(bad, good.url)...)}).awaitAnswer("a", "200")
}
