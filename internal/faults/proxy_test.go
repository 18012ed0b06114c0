package faults_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// mishap is what befalls one statement on its way to MySQL and back.
type mishap string

const (
	statementLost mishap = "the connection breaks before the statement arrives"
	answerLost    mishap = "the connection breaks before the answer arrives"
	silence       mishap = "the answer never arrives"
	serverLost    mishap = "the answer is lost, and nothing gets through afterwards"
)

// trap makes a mishap befall one statement in the transaction of the next REST write.
type trap struct {
	mishap mishap
	// skip is how many statements pass first. It springs on the COMMIT at the latest.
	skip             int
	sprung, onCommit atomic.Bool
}

const untilCommit = 1 << 30

// proxy stands between featreg and a test's MySQL, and reads just enough of the protocol to tell statements apart.
type proxy struct {
	URL string
	// server is the address to which new connections go.
	server atomic.Pointer[string]
	// silenced, if set, is a part of the next statement that is never answered.
	silenced atomic.Pointer[string]
	trap     atomic.Pointer[trap]
	down     atomic.Bool
}

func newProxy(t *testing.T, db *testkit.Database) *proxy {
	listener := assert.Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	address := assert.Must(url.Parse(db.URL))(t)
	p := &proxy{}
	p.server.Store(new(address.Host))
	address.Host = listener.Addr().String()
	p.URL = address.String()
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(t.Context(), caller)
		}
	}()
	return p
}

// serve connects one of featreg's connections to the server, until either ends.
func (p *proxy) serve(ctx context.Context, caller net.Conn) {
	defer caller.Close()
	server, err := new(net.Dialer).DialContext(ctx, "tcp", *p.server.Load())
	if err != nil {
		return
	}
	defer server.Close()
	p.relay(caller, server)
}

func (p *proxy) arm(what mishap, skip int) *trap {
	armed := &trap{mishap: what, skip: skip}
	p.trap.Store(armed)
	return armed
}

func (p *proxy) relay(caller, server net.Conn) {
	var fate atomic.Value
	go p.relayAnswers(caller, server, &fate)
	var armed *trap
	for {
		packet, err := readPacket(caller)
		if err != nil || p.down.Load() {
			return
		}
		// A REST write starts by storing its Idempotency-Key, which featreg's own jobs do not.
		if armed == nil && bytes.Contains(packet, []byte("INSERT INTO `featreg_requests`")) {
			armed = p.trap.Swap(nil)
		}
		if armed != nil {
			isCommit := string(packet[4:]) == "\x03COMMIT"
			armed.skip--
			if armed.skip < 0 || isCommit {
				armed.onCommit.Store(isCommit)
				armed.sprung.Store(true)
				if armed.mishap == statementLost {
					return
				}
				fate.Store(armed.mishap)
			}
		}
		if part := p.silenced.Load(); part != nil && bytes.Contains(packet, []byte(*part)) {
			p.silenced.Store(nil)
			fate.Store(silence)
		}
		if _, err := server.Write(packet); err != nil {
			return
		}
	}
}

func (p *proxy) relayAnswers(caller, server net.Conn, fate *atomic.Value) {
	defer caller.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := server.Read(buffer)
		switch fate := fate.Load(); {
		case fate == serverLost:
			p.down.Store(true)
			return
		case fate == answerLost, err != nil:
			return
		case fate != silence:
			_, _ = caller.Write(buffer[:n]) // relay notices a caller that has gone
		}
	}
}

// readPacket reads three bytes of length, a sequence number, and the payload.
func readPacket(conn net.Conn) ([]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(conn, header[:]); err != nil {
		return nil, err
	}
	packet := append(header[:], make([]byte, binary.LittleEndian.Uint32(header[:])&0xffffff)...)
	_, err := io.ReadFull(conn, packet[4:])
	return packet, err
}
