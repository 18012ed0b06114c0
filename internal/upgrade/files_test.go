package upgrade_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestANodeStoreOpensWholeAndResumesFromItsOffset(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	assert.NoError(t, os.CopyFS(dir, os.DirFS(fixture("node", "store"))))
	// The store has read three messages. If it read them again, u_42 would show it.
	const again = `{"key": "u_42", "value": {"read": "again"}}`
	_, node := startNode(t, dir, kafkaWith(t, again, again, again, `{"key": "new", "value": {"n": 1}}`))

	for key, recorded := range decode[nodeRecording](t, readFixture(t, "node", "recording.json")) {
		status, answer := node.send(http.MethodGet, "/features/"+url.PathEscape(key), "")
		// The changelog has this upgrade step.
		recorded = strings.Replace(recorded, `"code":"not_found"`, `"code":404,"reason":"not_found"`, 1)
		assert.Equal(t, fmt.Sprint(status, " ", string(answer)), recorded)
	}
	assert.Contains(t, string(node.get("/features/new")), `{"n":1}`)
}

func TestCompactionDuringAnUpgradeRebuildsANodeOnlyIfItsStoreOutlivedTombstones(t *testing.T) {
	t.Parallel()
	const century = 100 * 365 * 24 * time.Hour
	for tombstoneLife, writtenOverHTTP := range map[time.Duration]string{
		century:     `{"written":"over HTTP"}`,
		time.Second: "null",
	} {
		k := newKafka(t, map[string]string{
			"cleanup.policy":      "compact",
			"delete.retention.ms": fmt.Sprint(tombstoneLife.Milliseconds()),
		})
		// The store has read the first three, and compaction removes the fourth.
		for _, key := range []string{"u_42", "u_43", "deleted", "busy", "busy", "last"} {
			k.send(kgo.KeyStringRecord(key, `{"key": "`+key+`", "value": {"n": 1}}`))
		}
		k.Compact()
		dir := t.TempDir()
		assert.NoError(t, os.CopyFS(dir, os.DirFS(fixture("node", "store"))))
		_, node := startNode(t, dir, k.flag())
		answer := node.post("/features/batch", `{"keys": ["busy", "用户/7 "]}`)
		assert.Contains(t, string(answer), `[{"n":1},`+writtenOverHTTP+`]`)
	}
}

func TestANodeStoreThatIsRebuiltKeepsWhatKafkaCannotConfirm(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	assert.NoError(t, os.CopyFS(dir, os.DirFS(fixture("node", "store"))))
	// The store has read three messages, so this is another topic of the same name.
	process, node := startNode(t, dir, kafkaWith(t, `{"key": "u_42", "value": {"n": 1}}`))
	const keys = `{"keys": ["u_42", "用户/7 "]}`
	assert.Contains(t, string(node.post("/features/batch", keys)), `[{"n":1},null]`)
	assert.Equal(t, process.Stop(), 0)

	_, node = startNode(t, dir, "--unconfirmed=serve")
	assert.Contains(t, string(node.post("/features/batch", keys)), `[{"n":1},{"written":"over HTTP"}]`)
}

func TestAFollowerStartsOnItsCacheFileWhileTheRegistryIsDown(t *testing.T) {
	t.Parallel()
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(down.Close)

	for _, folder := range []string{"sqlite", "mysql"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			recorded := decode[recording](t, readFixture(t, folder, "recording.json"))
			file := filepath.Join(t.TempDir(), "catalog.json")
			assert.NoError(t, os.WriteFile(file, readFixture(t, folder, "follower-cache.json"), 0o600))
			registry := assert.Must(client.New(down.URL, recorded.Tokens["router"]))(t)
			follower := assert.Must(registry.Follow(client.FollowOptions{Name: "cached", CacheFile: file}))(t)
			ctx, stop := context.WithCancel(t.Context())
			var following sync.WaitGroup
			defer following.Wait()
			defer stop()
			following.Go(func() { follower.Run(ctx) })

			select {
			case <-follower.Ready():
			case <-testkit.Impatience():
				t.Fatal("the follower did not start on its cache file")
			}
			// It takes only a file whose rows add up to the cursor's digest.
			catalog := follower.Current()
			assert.Equal(t, catalog.Cursor.String(), fieldsOf(t, []byte(recorded.Snapshot)).Cursor)
			source := catalog.Item(models.Ref{Kind: models.Datasource, ID: 12})
			assert.Contains(t, source.Row.Get("source_config").Text, sourcePassword, "127525757991925097")
		})
	}
}
