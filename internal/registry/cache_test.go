package registry_test

import (
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/heap"
	"github.com/featreg/featreg/internal/testkit/site"
	"github.com/featreg/featreg/models"
)

func TestChangesWithLargeValuesTakeBoundedMemory(t *testing.T) {
	s := site.New(t)
	before := heap.LiveMiB()
	description := strings.Repeat("d", models.MaxDescriptionChars)
	for change := range 30 {
		ops := make([]models.Op, 1000)
		for i := range ops {
			fields := models.Object{{Key: "description", Value: models.Quote(description)}}
			ops[i] = models.PutOp(models.Ref{Kind: models.Datasource, ID: int64(1 + 1000*change + i)}, fields)
		}
		assert.Must(s.Propose(t.Context(), s.Owner, models.Proposal{Title: "Large", Ops: ops, Draft: true}))(t)
	}
	// The changes hold 300 MiB. The cache may keep 192, which the allocator rounds up by a few percent.
	heap.WantGrowthWithin(t, before, 200)
}

func TestAChangeDoesNotKeepTheRequestThatItCameIn(t *testing.T) {
	s := site.New(t)
	before := heap.LiveMiB()
	for id := range int64(4) {
		padding := strings.Repeat(" ", 8<<20)
		padded := `{"name": "a", "tags": ["t"], "source_type": 3, "source_config": {"clientId":"c"}` +
			padding + `}`
		s.Proposed(site.Put(models.Datasource, id+1, padded))
	}
	heap.WantGrowthWithin(t, before, 8)
}
