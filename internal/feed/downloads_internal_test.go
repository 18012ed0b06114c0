package feed

import (
	"io"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

type noDeadline struct{}

func (noDeadline) SetWriteDeadline(time.Time) error { return nil }

func TestSlowRoutersKeepOnlySoManyBytesOfEarlierSnapshots(t *testing.T) {
	var sending downloads
	unchanged := make([]byte, 2*maxOutdatedBytes)
	var readers []*stall.Writer
	for revision := range int64(6) {
		body := pieces{unchanged, make([]byte, maxOutdatedBytes/3)}
		current := &edition{cursor: models.Cursor{Revision: revision}, plain: func() pieces { return body }}
		reader := stall.NewWriter(io.Discard, noDeadline{})
		defer sending.start(current, body, reader)()
		readers = append(readers, reader)
	}
	var dropped []bool
	for _, reader := range readers {
		_, err := reader.Write([]byte("more"))
		dropped = append(dropped, err != nil)
	}
	assert.Equal(t, dropped, []bool{true, true, false, false, false, false})
}
