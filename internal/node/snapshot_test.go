package node_test

import (
	"archive/tar"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit"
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
		WarmFrom:  sources(t, busyAtFirst.URL),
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
	n := start(t, node.Config{Dir: dir, WarmFrom: sources(t, bad...)})
	<-n.ran
	err := n.stop()
	assert.ErrorContains(t, err, "broke off", "not one of a store's files", "--warm-token")
	assert.HasPrefix(t, err.Error(), "nothing gave a snapshot")
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Errorf("beside the lock, the folder has %v, %v", left, err)
	}

	good := start(t, node.Config{})
	good.put("a", "{}")
	start(t, node.Config{Dir: dir, WarmFrom: sources(t, append(bad, good.url)...)}).awaitAnswer("a", "200")
}

func (c caller) snapshot() []byte {
	c.t.Helper()
	response, err := http.Get(c.url + "/snapshot") //nolint:noctx // the server ends with the test
	assert.NoError(c.t, err)
	defer response.Body.Close()
	assert.Equal(c.t, response.StatusCode, http.StatusOK)
	return assert.Must(io.ReadAll(response.Body))(c.t)
}

func saved(t *testing.T, snapshot []byte) (path string) {
	path = filepath.Join(t.TempDir(), "snapshot.tar")
	assert.NoError(t, os.WriteFile(path, snapshot, 0o600))
	return path
}

// smallSnapshot has one value in a table, and one in the store's log.
func smallSnapshot(t *testing.T) []byte {
	config := node.Config{Dir: t.TempDir()}
	n := start(t, config)
	n.put("in-table", `{"s":"table-value"}`)
	assert.NoError(t, n.stop())
	n = start(t, config)
	n.put("in-log", `{"s":"log-value"}`)
	return n.snapshot()
}

// withoutChecksum returns a snapshot as the first release wrote it.
func withoutChecksum(t *testing.T, snapshot []byte) []byte {
	const endMarkerAndTrailer = 4 * 512
	out := bytes.NewBuffer(bytes.Clone(snapshot[:len(snapshot)-endMarkerAndTrailer]))
	archive := tar.NewWriter(out)
	assert.NoError(t, archive.WriteHeader(&tar.Header{Name: "END"}))
	assert.NoError(t, archive.Close())
	return out.Bytes()
}

func TestANodeWarmsFromAFile(t *testing.T) {
	t.Parallel()
	snapshot := smallSnapshot(t)
	for _, content := range [][]byte{snapshot, withoutChecksum(t, snapshot)} {
		n := start(t, node.Config{WarmFrom: sources(t, "missing.tar", saved(t, content))})
		n.await(ready)
		assert.Equal(t, n.values("in-table", "in-log"), `{"s":"table-value"},{"s":"log-value"}`)
	}
}

func TestACutOrDamagedSnapshotIsRefused(t *testing.T) {
	t.Parallel()
	snapshot := smallSnapshot(t)
	damage := func(content []byte, text string) []byte {
		return bytes.Replace(content, []byte(text), []byte(strings.ToUpper(text)), 1)
	}
	var onlyEnd bytes.Buffer
	assert.NoError(t, tar.NewWriter(&onlyEnd).WriteHeader(&tar.Header{Name: "END"}))
	for _, c := range []struct {
		content []byte
		cause   string
	}{
		{content: nil, cause: "broke off"},
		{content: snapshot[:len(snapshot)/2], cause: "broke off"},
		{content: snapshot[:len(snapshot)-3*512], cause: "broke off"},
		{content: damage(snapshot, "log-value"), cause: "checksum is wrong"},
		{content: damage(snapshot, "-value"), cause: "checksum is wrong"},
		{content: damage(withoutChecksum(t, snapshot), "-value"), cause: "damaged"},
		{content: onlyEnd.Bytes(), cause: "damaged"},
		{content: bytes.Repeat([]byte("<html>"), 100), cause: "not a snapshot"},
	} {
		dir := t.TempDir()
		n := start(t, node.Config{Dir: dir, WarmFrom: sources(t, saved(t, c.content))})
		testkit.Eventually(t, func() error {
			if left, _ := os.ReadDir(dir); len(left) != 1 || !n.hasEnded() {
				return fmt.Errorf("the node runs, or beside the lock the folder has %v", left)
			}
			return nil
		})
		assert.ErrorContains(t, n.stop(), c.cause)
	}
}

func (r *running) hasEnded() bool {
	select {
	case <-r.ran:
		return true
	default:
		return false
	}
}

func TestAPresignedURLIsSentAsItIsAndShownNowhere(t *testing.T) {
	t.Parallel()
	const signed = "/SECRET-path/a%2Bb.tar?spr=https,http&sig=SECRET%2Fsignature%3D"
	snapshot := smallSnapshot(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a redirect was followed")
	}))
	defer elsewhere.Close()
	var asked atomic.Int32
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the nodes' token went to the object store")
		}
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, elsewhere.URL+signed, http.StatusTemporaryRedirect)
		case r.RequestURI != signed:
			http.Error(w, r.RequestURI, http.StatusForbidden)
		case asked.Add(1) == 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		default:
			w.Header().Set("Content-Type", "binary/octet-stream")
			_, _ = w.Write(snapshot)
		}
	}))
	defer storage.Close()
	down := httptest.NewServer(http.NotFoundHandler())
	down.Close()

	failing := strings.Join([]string{down.URL + signed, storage.URL + "/moved", storage.URL + signed + "x"}, ",")
	process, n := startBinary(t, t.TempDir(),
		"--warm-token=SECRET-token", "--log-level=debug", "--warm-from="+failing+","+storage.URL+signed)
	n.awaitAnswer("in-log", "200")
	shown := []string{process.Output(), n.call("GET", "/status", "")}
	for list, cause := range map[string]string{
		failing:                     "may have expired",
		"s3://bucket" + signed:      "presigned URL",
		"bucket.example" + signed:   "must look like",
		"https://bad host" + signed: "must look like",
		"https:/bucket/SECRET-path": "must look like",
		"me:SECRET@node-1:8888":     "must look like",
	} {
		refused := testkit.Run(t, testkit.Command(t, "node", "--listen=127.0.0.1:0", "--warm-from="+list))
		assert.Contains(t, refused.Stderr, cause)
		shown = append(shown, refused.Stdout, refused.Stderr)
	}
	withoutComma := testkit.Run(t, testkit.Command(t, "node", "--warm-from", storage.URL, storage.URL+signed))
	assert.Contains(t, withoutComma.Stderr, "unexpected argument")
	shown = append(shown, withoutComma.Stderr)
	assert.NotContains(t, strings.Join(shown, "\n"), "SECRET")
}
