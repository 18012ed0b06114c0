package server_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/internal/stall"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// oneConnection is a listener that accepts a single connection.
type oneConnection struct {
	net.Conn
	accepted bool
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if l.accepted {
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.Conn, nil
}

func (l *oneConnection) Addr() net.Addr { return l.LocalAddr() }
func (l *oneConnection) Close() error   { return nil }

func TestABodyThatNeverComesHoldsNoPathOpen(t *testing.T) {
	for _, line := range []string{"GET /healthz", "POST /nowhere"} {
		synctest.Test(t, func(t *testing.T) {
			served, caller := net.Pipe()
			defer caller.Close()
			assert.ErrorIs(t, http.Serve(&oneConnection{Conn: served}, server.NewEcho(nil)), net.ErrClosed)

			start := time.Now()
			assert.NoError(t, caller.SetDeadline(start.Add(time.Hour)))
			assert.Must(fmt.Fprintf(caller, "%s HTTP/1.1\r\nHost: featreg\r\nContent-Length: 10\r\n\r\n", line))(t)
			answer, err := http.ReadResponse(bufio.NewReader(caller), nil)
			assert.NoError(t, err)
			defer answer.Body.Close()
			assert.True(t, answer.Close, "%s keeps its connection", line)
			assert.Equal(t, time.Since(start), stall.Timeout)
		})
	}
}
