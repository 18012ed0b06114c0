package traininglog_test

import (
	"crypto/rand"
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/router/traininglog"
)

func TestAnAnswerIsWrittenWithinAMinuteUnderItsOwnDay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(24*time.Hour - 30*time.Second) // the clock starts at midnight on 2000-01-01
		r := newRig(t, traininglog.Options{})
		r.serve("s", "before", items("1"))
		time.Sleep(40 * time.Second)
		r.serve("s", "after", items("1"))
		assert.Equal(t, r.Stats().Written, 0)
		time.Sleep(20 * time.Second)
		synctest.Wait()
		assert.Equal(t, r.Stats(), traininglog.Stats{Written: 2})
		for _, day := range []string{"2000-01-01", "2000-01-02"} {
			assert.Len(t, assert.Must(filepath.Glob(r.dir+"/featureset=s/day="+day+"/*.parquet"))(t), 1)
		}
	})
}

func TestRoutersSampleTheSameRequests(t *testing.T) {
	t.Parallel()
	var kept [2][]string
	for i := range kept {
		r := newRig(t, traininglog.Options{SampleRate: 0.25})
		for request := range 1000 {
			r.serve("s", fmt.Sprint(request), items("1"))
			r.serve("s", "", items("1"))
		}
		kept[i] = r.query("SELECT request_id FROM served WHERE request_id IS NOT NULL ORDER BY 1")
		for _, count := range []int{len(kept[i]), int(r.Stats().Written) - len(kept[i])} {
			assert.True(t, count > 150 && count < 350, "kept %d of 1000", count)
		}
	}
	assert.Equal(t, kept[0], kept[1])
}

func TestWhatCannotBeKeptIsDroppedAndCounted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, traininglog.Options{MemoryBytes: 64 << 10})
		r.serve("s", "too large", items(strings.Split(strings.Repeat("1,", 2000), ",")...))
		assert.Equal(t, r.Stats(), traininglog.Stats{Overflowed: 1})

		obstacle := filepath.Join(r.dir, "featureset=s")
		assert.NoError(t, os.WriteFile(obstacle, nil, 0o600))
		r.serve("s", "unwritable", items("1"))
		time.Sleep(traininglog.DefaultFlushInterval + time.Second)
		assert.Equal(t, r.Stats(), traininglog.Stats{Overflowed: 1, Failed: 1})
		assert.Len(t, assert.Must(os.ReadDir(r.dir))(t), 1) // no draft is left

		assert.NoError(t, os.RemoveAll(r.dir))
		r.serve("s", "written", items("1"))
		r.Close()
		r.serve("s", "late", items("1"))
		assert.Equal(t, r.Stats(), traininglog.Stats{Written: 1, Overflowed: 2, Failed: 1})
	})
}

// stalledLog blocks the writer when it reports a failure, as a disk that hangs would.
type stalledLog struct{ resume chan struct{} }

func (s stalledLog) Write(line []byte) (int, error) {
	<-s.resume
	return len(line), nil
}

func TestAStalledWriterHoldsUpNoReadAndBoundsMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const memory = 256 << 10
		stalled := stalledLog{resume: make(chan struct{})}
		r := newRig(t, traininglog.Options{MemoryBytes: memory, Logger: slog.New(slog.NewTextHandler(stalled, nil))})
		assert.NoError(t, os.WriteFile(filepath.Join(r.dir, "featureset=s"), nil, 0o600))
		for range 500 {
			r.serve("s", "", items("1"))
			synctest.Wait()
		}
		stats := r.Stats()
		assert.True(t, stats.Overflowed > 300 && stats.WaitingBytes <= memory, "got %+v", stats)
		close(stalled.resume)
		r.Close()
		assert.Equal(t, r.Stats().Overflowed+r.Stats().Failed, 500)
	})
}

func TestRoutersKeepASharedFolderWithinItsBoundAndDeleteNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const bound = 100_000
		options := traininglog.Options{Dir: t.TempDir(), MaxBytes: bound}
		routers := []*rig{newRig(t, options), newRig(t, options)}
		const abandoned, inUse = ".featreg-0000000000000000.draft", ".featreg-1111111111111111.draft"
		const lookalike = "featureset=s/day=1999-01-01/featreg-19990101T000000.000000Z-0000000000000000.parquet"
		others := []string{"labels.csv", "featureset=s/day=1999-01-01/mine.parquet", "kept/" + lookalike, inUse}
		for _, name := range append(others, abandoned) {
			path := filepath.Join(options.Dir, name)
			assert.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
			assert.NoError(t, os.WriteFile(path, nil, 0o600))
		}
		assert.NoError(t, os.Chtimes(filepath.Join(options.Dir, abandoned), time.Time{}, time.Now()))

		for hour := range 72 {
			routers[hour%2].serve("s", fmt.Sprint(hour), items(rand.Text(), rand.Text()))
			time.Sleep(time.Hour)
			var total int64
			for _, info := range routers[0].files() {
				if !info.IsDir() {
					total += info.Size()
				}
			}
			assert.True(t, total <= bound, "the folder holds %d bytes", total)
		}
		files := routers[0].files()
		for _, name := range append(others, "featureset=s/day=2000-01-03") {
			assert.True(t, files[name] != nil, "%s is gone", name)
		}
		for _, name := range []string{abandoned, "featureset=s/day=2000-01-01"} {
			assert.True(t, files[name] == nil, "%s is still there", name)
		}
		assert.True(t, routers[0].Stats().DeletedFiles > 0, "no deletion was counted")
	})
}

func TestASetsNameIsNeverAPathAndItsFilesArePrivate(t *testing.T) {
	t.Parallel()
	r := newRig(t, traininglog.Options{})
	names := []string{"../../up", `a\b/c=d%2F`, "点击率_v1.2", strings.Repeat("𠀀", models.MaxSetNameChars)}
	for i, name := range names {
		r.putSet(name, member(1, models.KeyTypeNID, "string"))
		r.serve(name, fmt.Sprint(i), items("1"))
	}
	read := r.query("SELECT featureset FROM served ORDER BY request_id")
	assert.Equal(t, read[:3], names[:3])
	assert.HasPrefix(t, read[3], strings.Repeat("𠀀", 55)+"~")
	assert.Len(t, assert.Must(os.ReadDir(filepath.Dir(r.dir)))(t), 1)
	for name, info := range r.files() {
		assert.True(t, info.Mode().Perm()&0o077 == 0, "%s has the mode %v", name, info.Mode())
	}
}

func TestBadOptionsAreRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	for _, rate := range []float64{0, -1, 10, math.NaN()} {
		_, err := traininglog.Open(traininglog.Options{Dir: t.TempDir(), SampleRate: rate})
		assert.ErrorContains(t, err, "sample rate")
	}
	file := filepath.Join(t.TempDir(), "file")
	assert.NoError(t, os.WriteFile(file, nil, 0o600))
	_, err := traininglog.Open(traininglog.Options{Dir: file, SampleRate: 1})
	assert.ErrorContains(t, err, "not a directory")
}
