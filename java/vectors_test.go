package java_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// VectorsTest.java reads the same cases. Package replayer has Go's side of those of a replay.
func TestGoPassesTheFeedsSharedVectors(t *testing.T) {
	var cases struct {
		Digest []struct {
			Kind        models.Kind
			ID          int64
			Row, Digest string
		}
		Cursor []struct {
			Text             string
			Revision, Canary int64
		}
		Count []struct {
			Calls [][]models.ReadOutcome
			Row   models.ItemCounts
		}
	}
	assert.NoError(t, json.Unmarshal([]byte(readText(t, "../docs/replay-vectors.json")), &cases))
	assert.True(t, len(cases.Digest) > 0 && len(cases.Cursor) > 0 && len(cases.Count) > 0, "the file lacks cases")
	for _, c := range cases.Digest {
		assert.Equal(t, fmt.Sprintf("%016x", uint64(models.DigestOf(c.Kind, []byte(c.Row)))), c.Digest)
		assert.Equal(t, models.ItemOf(c.Kind, models.JSON(c.Row).Object()).ID, c.ID)
	}
	for _, c := range cases.Cursor {
		cursor, _ := models.ParseCursor(c.Text)
		assert.Equal(t, cursor.String(), c.Text)
		assert.Equal(t, []int64{cursor.Revision, cursor.Canary}, []int64{c.Revision, c.Canary})
	}
	for _, c := range cases.Count {
		var sum models.Outcomes
		for _, call := range c.Calls {
			count := map[models.ReadOutcome]int64{}
			for _, read := range call {
				count[read]++
			}
			sum.AddCall(int64(len(call)),
				count[models.ReadMissing], count[models.ReadFailed], count[models.ReadUnconvertible])
		}
		assert.Equal(t, sum, c.Row.Outcomes)
	}
}
