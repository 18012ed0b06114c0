package testkit

import (
	"math/rand/v2"
	"net"
	"strconv"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Ports come from below the range that Linux gives to outgoing connections and to port 0.
const (
	firstPort = 20_000
	portCount = 12_000
)

// FreePort returns an unused loopback TCP port, for programs that cannot pick their own. Until
// the test ends it holds the UDP port of that number, which keeps other tests off it while the
// program starts or restarts.
func FreePort(t testing.TB) string {
	t.Helper()
	for range 100 {
		port := strconv.Itoa(firstPort + rand.IntN(portCount))
		claim, err := net.ListenPacket("udp", "127.0.0.1:"+port)
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			assert.NoError(t, listener.Close())
			return port
		}
	}
	t.Fatal("no loopback port is free")
	return ""
}

// awaitListener waits until a program accepts connections at an address.
func awaitListener(t testing.TB, address string) {
	t.Helper()
	Eventually(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}
