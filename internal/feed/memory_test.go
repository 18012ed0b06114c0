package feed_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/heap"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

// largeSources adds or changes data sources that take 50 KB each.
func largeSources(count int, filler string) []models.Op {
	ops := make([]models.Op, count)
	for i := range ops {
		config := fmt.Sprintf(`{"clientId": "c%d", "note": %q}`, i, strings.Repeat(filler, 50_000))
		ops[i] = site.Put(models.Datasource, int64(1000+i), `{"source_type": 3, "source_config": `+config+`}`)
	}
	return ops
}

func TestRoutersThatStallAtManyCursorsTakeBoundedMemory(t *testing.T) {
	s := rest.New(t)
	r := routerOf(t, s)
	var cursors []string
	for id := range int64(25) {
		cursors = append(cursors, r.get("snapshot").Cursor)
		s.Published(site.Put(models.Datasource, id+1,
			fmt.Sprintf(`{"source_type": 3, "source_config": {"clientId": "s%d"}}`, id)))
	}
	s.Published(largeSources(240, "a")...)

	before := heap.LiveMiB()
	statuses := map[int]bool{}
	for _, cursor := range cursors {
		statuses[r.open("watch?after="+cursor).StatusCode] = true //nolint:bodyclose // when the test ends
	}
	heap.WantGrowthWithin(t, before, 128)
	assert.Equal(t, statuses, map[int]bool{http.StatusOK: true, http.StatusGone: true})
	assert.Equal(t, r.get("snapshot").status, http.StatusOK)
}
