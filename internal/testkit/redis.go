package testkit

import (
	"errors"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

// RedisServer is a Redis process of one test's own.
type RedisServer struct {
	*Process
	// Addr is host:port.
	Addr string

	port string
}

// Redis starts an empty server. options are added to its command line.
func Redis(t testing.TB, options ...string) *RedisServer {
	t.Helper()
	port := FreePort(t)
	args := append([]string{"--bind", "127.0.0.1", "--port", port, "--dir", t.TempDir(), "--save", ""}, options...)
	process := Background(t, exec.Command(Program(t, "redis-server"), args...))
	process.Await("Ready to accept connections")
	return &RedisServer{Process: process, Addr: net.JoinHostPort("127.0.0.1", port), port: port}
}

// Do runs one command with redis-cli, following cluster redirects, and returns the reply.
func (s *RedisServer) Do(command ...string) string {
	s.t.Helper()
	args := append([]string{"-c", "-e", "-h", "127.0.0.1", "-p", s.port}, command...)
	return strings.TrimSuffix(mustRun(s.t, exec.Command(Program(s.t, "redis-cli"), args...)), "\n")
}

// RedisCluster starts three masters that share the slots equally, and returns
// when each of them reports the cluster as working.
func RedisCluster(t testing.TB) []*RedisServer {
	t.Helper()
	const size = 3
	const slots = 16384
	nodes := make([]*RedisServer, size)
	for i := range nodes {
		// The default bus port, 10000 above the client port, may be taken or out of range.
		bus := FreePort(t)
		nodes[i] = Redis(t, "--cluster-enabled", "yes", "--cluster-port", bus)
		nodes[i].Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(i*slots/size), strconv.Itoa((i+1)*slots/size-1))
		for _, earlier := range nodes[:i] {
			earlier.Do("CLUSTER", "MEET", "127.0.0.1", nodes[i].port, bus)
		}
	}
	for _, node := range nodes {
		Eventually(t, func() error {
			if info := node.Do("CLUSTER", "INFO"); !strings.Contains(info, "cluster_state:ok") {
				return errors.New(info)
			}
			return nil
		})
	}
	return nodes
}
