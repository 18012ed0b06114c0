package redisson

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"
)

// The router opens each connection itself, and hands it to rueidis when it is ready for reads. rueidis would start
// with commands that make Twemproxy hang up, and knows only one password.

// refusal is why a server that is up cannot be used. Trying again does not help.
type refusal string

func (r refusal) Error() string { return string(r) }

func isRefusal(err error) bool {
	_, refused := errors.AsType[refusal](err)
	return refused
}

const whereThePasswordIs = "the router takes its password from the client file, never from source_config"

// errHungUp says that the other end has closed the connection at a command that every Redis server knows.
var errHungUp = errors.New("the server hung up")

// isHangUp reports whether the other end has closed a connection.
func isHangUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// dial returns a connection that is signed in, and in the right database. It gives up when the node is closed:
// rueidis would keep a connection that it gets after that, and never close it.
func (n *node) dial(ctx context.Context) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, n.config.connectTimeout)
	defer cancel()
	stopWatching := context.AfterFunc(n.life, cancel)
	defer stopWatching()
	conn, err := n.open(ctx, (*handshake).withServer)
	isProxy := errors.Is(err, errHungUp)
	if isProxy {
		conn, err = n.open(ctx, (*handshake).withProxy)
	}
	if err != nil {
		return nil, err
	}
	n.isProxy.Store(isProxy)
	return &withoutHello{Conn: conn}, nil
}

func (n *node) open(ctx context.Context, greet func(*handshake) error) (net.Conn, error) {
	dial := new(net.Dialer).DialContext
	if n.config.useTLS {
		dial = (&tls.Dialer{Config: &tls.Config{MinVersion: tls.VersionTLS12}}).DialContext
	}
	conn, err := dial(ctx, "tcp", n.address)
	if err != nil {
		return nil, err
	}
	stopWatching := context.AfterFunc(ctx, func() { _ = conn.Close() })
	err = greet(&handshake{node: n, conn: conn, replies: bufio.NewReader(conn)})
	if !stopWatching() {
		err = ctx.Err()
	}
	if err != nil {
		_ = conn.Close() // the handshake's error is the one that matters
		return nil, fmt.Errorf("connect to %s: %w", n.address, err)
	}
	return conn, nil
}

// handshake sends the first commands on a connection. Each has a reply of one line.
type handshake struct {
	*node
	conn    net.Conn
	replies *bufio.Reader
}

func (h *handshake) withServer() error {
	if err := h.signIn(); err != nil {
		return err
	}
	if err := h.setName(); err != nil {
		return err
	}
	if h.role == replica && h.config.mode == clusterMode {
		return h.send("READONLY")
	}
	if h.role != sentinel && h.config.database != 0 {
		return h.send("SELECT", strconv.Itoa(h.config.database))
	}
	return nil
}

func (h *handshake) withProxy() error {
	if err := h.signIn(); err != nil {
		return err
	}
	if err := h.send("PING"); err != nil {
		return err
	}
	if h.config.mode != singleMode {
		return refusal("it is a proxy such as Twemproxy, which needs " + singleMode)
	}
	if h.config.database != 0 {
		return refusal("it is a proxy such as Twemproxy, so database must be 0; the proxy's redis_db chooses one")
	}
	return nil
}

func (h *handshake) signIn() error {
	if h.role != sentinel {
		return h.signInAs(h.config.account)
	}
	// The password may be the master's. As in Redisson, a sentinel gets it only if it asks for one.
	if h.config.sentinelAccount.username == "" {
		if err := h.send("PING"); !isRefusal(err) {
			return err
		}
	}
	return h.signInAs(h.config.sentinelAccount)
}

func (h *handshake) signInAs(a account) error {
	var refused error
	for _, password := range a.passwords {
		err := h.send(a.authCommand(password)...)
		if err == nil && refused != nil {
			h.log.Warn("Redis refuses the password of a client file, so an earlier one is in use until a restart",
				"address", h.address)
		}
		if err == nil || saysItNeedsNoPassword(err) {
			return nil
		}
		if !isRefusal(err) {
			return fmt.Errorf("sign in: %w", err)
		}
		if refused == nil {
			refused = refusal(withoutPassword(err.Error(), password) + " (" + whereThePasswordIs + ")")
		}
	}
	return refused
}

// setName also tells a server from a proxy, which hangs up. A server need not accept the name.
func (h *handshake) setName() error {
	err := h.send("CLIENT", "SETNAME", h.config.clientName)
	if isHangUp(err) {
		return errHungUp
	}
	if !isRefusal(err) || strings.HasPrefix(err.Error(), "NOAUTH") {
		return err
	}
	// A server that is full, or in protected mode, says so and then hangs up.
	if next := h.send("PING"); next != nil && !isRefusal(next) {
		return err
	}
	return nil
}

// send returns a [refusal] if the reply is an error.
func (h *handshake) send(command ...string) error {
	request := fmt.Appendf(nil, "*%d\r\n", len(command))
	for _, word := range command {
		request = fmt.Appendf(request, "$%d\r\n%s\r\n", len(word), word)
	}
	if _, err := h.conn.Write(request); err != nil {
		return err
	}
	line, err := h.replies.ReadSlice('\n')
	if err != nil {
		return err
	}
	switch reply := strings.TrimSpace(string(line)); {
	case strings.HasPrefix(reply, "+"):
		return nil
	case strings.HasPrefix(reply, "-NOAUTH"):
		return refusal(reply[1:] + " (" + whereThePasswordIs + ")")
	case strings.HasPrefix(reply, "-"):
		return refusal(reply[1:])
	default:
		return errors.New("it does not answer as Redis does")
	}
}

// withoutHello answers the HELLO that rueidis always sends first, as a server before Redis 6 would.
// rueidis then goes on without it.
type withoutHello struct {
	net.Conn
	reply   string // what is still to be read of the answer
	started bool
}

func (c *withoutHello) Write(data []byte) (int, error) {
	isHello := !c.started && string(data) == "*2\r\n$5\r\nHELLO\r\n$1\r\n2\r\n"
	c.started = true
	if !isHello {
		return c.Conn.Write(data)
	}
	c.reply = "-ERR unknown command 'HELLO'\r\n"
	return len(data), nil
}

func (c *withoutHello) Read(data []byte) (int, error) {
	if c.reply == "" {
		return c.Conn.Read(data)
	}
	n := copy(data, c.reply)
	c.reply = c.reply[n:]
	return n, nil
}
