package stall_test

import (
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// connected runs a test on a fake clock, with both ends of a connection.
func connected(t *testing.T, test func(t *testing.T, server, caller net.Conn)) {
	synctest.Test(t, func(t *testing.T) {
		server, caller := net.Pipe()
		defer server.Close()
		defer caller.Close()
		test(t, server, caller)
	})
}

func TestAReaderIsDroppedOnlyOnceItStalls(t *testing.T) {
	connected(t, func(t *testing.T, server, caller net.Conn) {
		const piece, taken, pause = 256 << 10, 20, 29 * time.Second
		go func() {
			for range taken {
				time.Sleep(pause)
				_, _ = io.CopyN(io.Discard, caller, piece) // the count of what was written shows a failure
			}
		}()
		start := time.Now()
		written, err := stall.NewWriter(server, server).Write(make([]byte, 2*taken*piece))
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
		assert.Equal(t, written, taken*piece)
		assert.Equal(t, time.Since(start), taken*pause+stall.Timeout)
	})
}

func TestDropEndsAWriteAtOnce(t *testing.T) {
	connected(t, func(t *testing.T, server, _ net.Conn) {
		out, start := stall.NewWriter(server, server), time.Now()
		time.AfterFunc(time.Second, out.Drop)
		for range 2 {
			assert.ErrorIs(t, assert.ErrorOf(out.Write([]byte("a"))), os.ErrDeadlineExceeded)
		}
		assert.Equal(t, time.Since(start), time.Second)
	})
}

func TestASenderIsDroppedWhenItStallsOrNeverEnds(t *testing.T) {
	for bytes, want := range map[int]time.Duration{1: 7*time.Second + stall.Timeout, 43: 5 * time.Minute} {
		connected(t, func(t *testing.T, server, caller net.Conn) {
			ended := make(chan struct{})
			go func() {
				defer close(ended)
				for range bytes {
					time.Sleep(7 * time.Second)
					_, _ = caller.Write([]byte("a")) // it fails once the server has closed its end
				}
			}()
			body, start := stall.NewReader(server, server), time.Now()
			assert.ErrorIs(t, assert.ErrorOf(io.ReadAll(body)), os.ErrDeadlineExceeded)
			assert.Equal(t, time.Since(start), want)
			assert.Equal(t, body.Failed(), true)
			assert.NoError(t, server.Close())
			<-ended
		})
	}
}
