package node

import (
	"log/slog"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestATableRestsBetweenBurstsOnlyWhileTheStoreIsRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &pacer{FS: vfs.NewMem()}
		table := &pacedFile{File: assert.Must(p.Create("table", ""))(t), pacer: p, burstBegan: time.Now()}
		restAfter := func(work time.Duration) time.Duration {
			time.Sleep(work)
			began := time.Now()
			assert.Must(table.Write([]byte("block")))(t)
			return time.Since(began)
		}
		assert.Equal(t, restAfter(burstTime), 0)
		p.noteRead()
		assert.Equal(t, restAfter(burstTime), restTime)
		assert.Equal(t, restAfter(burstTime/2), 0)
		assert.Equal(t, restAfter(burstTime/2), restTime)
		assert.Equal(t, restAfter(quietTime), 0)
	})
}

// pacingWatcher notes whether the latest file with each extension is paced.
type pacingWatcher struct {
	*pacer
	isPaced map[string]bool
}

func (w pacingWatcher) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := w.pacer.Create(name, category)
	_, w.isPaced[filepath.Ext(name)] = file.(*pacedFile)
	return file, err
}

func TestTablesArePacedUntilCompactionFallsBehind(t *testing.T) {
	t.Parallel()
	files := pacingWatcher{pacer: &pacer{FS: vfs.NewMem()}, isPaced: map[string]bool{}}
	quiet := pebbleLog{Logger: pebble.DefaultLogger, log: slog.New(slog.DiscardHandler)}
	db := assert.Must(pebble.Open("", &pebble.Options{FS: files, Logger: quiet, DisableAutomaticCompactions: true}))(t)
	defer db.Close()
	files.db.Store(db)
	flush := func() (isPaced bool) {
		assert.NoError(t, db.Set([]byte("key"), nil, pebble.NoSync))
		assert.NoError(t, db.Flush())
		return files.isPaced[".sst"]
	}
	compact := func() (isPaced bool) {
		clear(files.isPaced)
		assert.NoError(t, db.Compact(t.Context(), []byte("a"), []byte("z"), false))
		return files.isPaced[".sst"]
	}
	for range maxSublevels {
		assert.Equal(t, flush(), true)
		assert.Equal(t, files.isPaced[".log"], false)
	}
	assert.Equal(t, flush(), false)
	assert.Equal(t, compact(), false)
	assert.Equal(t, flush(), true)
	assert.Equal(t, compact(), true)
}
