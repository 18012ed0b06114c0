package testkit

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// RedisServer is a Redis process of one test's own.
type RedisServer struct {
	*Process
	// Addr is host:port.
	Addr string
	// Password is what Do signs in with, if it is set.
	Password string

	port string
	dir  string
	args []string
}

// Redis starts an empty server. options are added to its command line.
func Redis(t testing.TB, options ...string) *RedisServer {
	t.Helper()
	s := newRedisServer(t)
	s.args = append([]string{"--bind", "127.0.0.1", "--port", s.port, "--dir", s.dir, "--save", ""}, options...)
	s.start(t, redisReady)
	return s
}

const redisReady = "Ready to accept connections"

func newRedisServer(t testing.TB) *RedisServer {
	port := FreePort(t)
	return &RedisServer{Addr: net.JoinHostPort("127.0.0.1", port), port: port, dir: t.TempDir()}
}

func (s *RedisServer) start(t testing.TB, ready string, options ...string) {
	t.Helper()
	s.Process = Background(t, exec.Command(Program(t, "redis-server"), slices.Concat(s.args, options)...))
	s.Await(ready)
}

// RestartEmpty kills the server and starts it without its data, and with more options. It keeps its place in a cluster.
func (s *RedisServer) RestartEmpty(options ...string) {
	s.t.Helper()
	s.Kill()
	assert.NoError(s.t, os.RemoveAll(filepath.Join(s.dir, "dump.rdb")))
	s.start(s.t, redisReady, options...)
}

// Do runs one command with redis-cli, following cluster redirects, and returns the reply.
func (s *RedisServer) Do(command ...string) string {
	s.t.Helper()
	args := append([]string{"-c", "-e", "-h", "127.0.0.1", "-p", s.port}, command...)
	cli := exec.Command(Program(s.t, "redis-cli"), args...)
	if s.Password != "" {
		cli.Env = append(os.Environ(), "REDISCLI_AUTH="+s.Password)
	}
	return strings.TrimSuffix(mustRun(s.t, cli), "\n")
}

// AwaitReply repeats a command until its reply holds a text.
func (s *RedisServer) AwaitReply(text string, command ...string) {
	s.t.Helper()
	Eventually(s.t, func() error {
		if reply := s.Do(command...); !strings.Contains(reply, text) {
			return fmt.Errorf("%s gives %q, without %q", command, reply, text)
		}
		return nil
	})
}
