package node_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/node"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func tableBytes(t *testing.T, dir string) (size int64) {
	tables, err := filepath.Glob(filepath.Join(dir, "store", "*.sst"))
	assert.NoError(t, err)
	for _, table := range tables {
		if info, err := os.Stat(table); err == nil {
			size += info.Size()
		}
	}
	return size
}

func TestExpiryFreesTheDisk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	n := start(t, node.Config{Dir: dir})
	batch := n.Store().NewBatch()
	for i := range 5000 {
		value := `{"s":"` + rand.Text() + rand.Text() + `"}`
		assert.NoError(t, batch.Put([]byte(update(fmt.Sprint("k", i), value)), time.Now().Add(-2*time.Hour)))
	}
	assert.NoError(t, batch.Commit())
	batch.Close()
	n.put("k7", `{"renewed":true}`)
	assert.NoError(t, n.stop())

	n = start(t, node.Config{Dir: dir}) // which moves the log into tables
	assert.HasPrefix(t, n.get("k8"), "200")
	full := tableBytes(t, dir)
	assert.NoError(t, n.stop())

	n = start(t, node.Config{Dir: dir, TTL: time.Hour})
	assert.HasPrefix(t, n.get("k8"), "404")
	testkit.Eventually(t, func() error {
		if left := tableBytes(t, dir); left >= full/20 {
			return fmt.Errorf("%d of %d bytes are left", left, full)
		}
		return nil
	})
	assert.HasPrefix(t, n.get("k7"), `200 {"renewed":true}`)
}
