package client

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

// snapshotOf returns a snapshot with the features 1 to count.
func snapshotOf(count int) string {
	cursor := models.Cursor{Revision: 1}
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"feature_id":%d,"source_id":1,"feature_config":{}}`, i+1)
		cursor.Digest += models.DigestOf(models.Feature, []byte(rows[i]))
	}
	return fmt.Sprintf(`{"cursor":%q,"features":[%s]}`, cursor, strings.Join(rows, ","))
}

func TestASnapshotOfAnyLengthIsDecodedWhole(t *testing.T) {
	for _, count := range []int{0, 1, rowsPerGoroutine, 2*rowsPerGoroutine + 1} {
		catalog, err := decodeSnapshot(iotest.HalfReader(strings.NewReader(snapshotOf(count))))
		assert.NoError(t, err)
		assert.Equal(t, catalog.Len(models.Feature), count)
	}
}

func TestASnapshotThatBreaksOffSaysWhy(t *testing.T) {
	whole := snapshotOf(2)
	reset := errors.New("connection reset")
	for length := range len(whole) {
		_, err := decodeSnapshot(io.MultiReader(strings.NewReader(whole[:length]), iotest.ErrReader(reset)))
		assert.True(t, errors.Is(err, reset), "a failure after %d bytes gave %v", length, err)

		_, err = decodeSnapshot(strings.NewReader(whole[:length]))
		assert.True(t, errors.Is(err, errNotTheFeed), "an end after %d bytes gave %v", length, err)
	}
}
