package tally_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/featreg/featreg/internal/graph/tally"
	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestTotalsComeOnceAndInOrderFromManyRunsAndSpans(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	totals := assert.Must(tally.New())(t)
	defer totals.Close()
	assert.Len(t, assert.Must(os.ReadDir(folder))(t), 0)

	random := rand.New(rand.NewPCG(1, 2))
	adder := totals.NewAdder()
	want := map[string]tally.Total{}
	for i := range 60_000 {
		n := random.IntN(20_000)
		// Many keys share a rank, and some have the lowest and the highest.
		rank := uint64(n/3) * 0x9e3779b97f4a7c15
		if n < 300 {
			rank = []uint64{0, uint64(n), 1<<64 - 1}[n%3]
		}
		key := fmt.Sprintf("%-800s", strconv.Itoa(n))
		assert.NoError(t, adder.Add(rank, []byte(key), int64(i)))
		want[key] = want[key].Plus(tally.Total{Sum: int64(i), Adds: 1})
		if i > 30_000 && i%7001 == 0 {
			assert.NoError(t, adder.Flush())
		}
	}
	assert.NoError(t, adder.Flush())

	spans := totals.Split(tally.Everything())
	assert.True(t, len(spans) > 2, "there are only %d spans", len(spans))
	var (
		lastRank uint64
		lastKey  []byte
	)
	reader := totals.NewReader()
	for _, span := range spans {
		assert.NoError(t, reader.Each(span, func(rank uint64, key []byte, total tally.Total) error {
			inOrder := rank > lastRank || rank == lastRank && bytes.Compare(key, lastKey) > 0
			assert.True(t, inOrder, "%.8s comes after %.8s", key, lastKey)
			assert.Equal(t, total, want[string(key)])
			delete(want, string(key))
			lastRank, lastKey = rank, bytes.Clone(key)
			return nil
		}))
	}
	assert.Equal(t, len(want), 0)
}
