package cache_test

import (
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/cache"
	"github.com/featreg/featreg/internal/testkit/assert"
)

type key string

func (k key) Subject() string { return string(k) }

// newSection holds numbers, each of which weighs that many MiB.
func newSection() *cache.Section[key, int] {
	weigh := func(mebibytes int) cache.Weight { return cache.Weight{Items: mebibytes << 20} }
	return &cache.Section[key, int]{Cache: cache.New(), Weigh: weigh}
}

func has(section *cache.Section[key, int], name key) bool {
	_, found := section.Get(name)
	return found
}

func TestNobodyWaitsForAnothersLoadAndAllShareTheFirstValue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		section := newSection()
		slowResult := make(chan int, 1)
		go func() {
			value, _ := cache.GetOrCompute(section, "change", func() (int, error) { // it cannot fail
				time.Sleep(time.Minute)
				return 1, nil
			})
			slowResult <- value
		}()
		synctest.Wait()

		start := time.Now()
		section.Put("change", 2)
		assert.Equal(t, time.Since(start), 0)
		assert.Equal(t, <-slowResult, 2)
	})
}

func TestTheCacheGrowsWithTheReplicasMemory(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	for memory, keepsBoth := range map[int64]bool{819 << 20: false, 8 << 30: true} {
		debug.SetMemoryLimit(memory)
		section := newSection()
		section.Put("scheduled", 300)
		section.Put("in review", 300)
		assert.Equal(t, has(section, "in review"), true)
		assert.Equal(t, has(section, "scheduled"), keepsBoth)
	}
}

func TestAValueIsDroppedFiveMinutesAfterItsLastUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		section := newSection()
		section.Put("change", 1)
		for range 2 {
			time.Sleep(4 * time.Minute)
			assert.Equal(t, has(section, "change"), true)
		}
		time.Sleep(6 * time.Minute)
		assert.Equal(t, has(section, "change"), false)
	})
}
