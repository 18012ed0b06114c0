package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// RabbitServer is a RabbitMQ broker of one test's own.
type RabbitServer struct {
	*Process
	// URL hides the process's own, which is empty.
	URL string

	t   testing.TB
	env []string
}

// RabbitMQ starts an empty broker on loopback.
func RabbitMQ(t testing.TB) *RabbitServer {
	t.Helper()
	dir, port, mapperPort := t.TempDir(), FreePort(t), FreePort(t)
	// Erlang would start a port mapper as a daemon that outlives the test, unless it finds one running.
	Background(t, exec.Command(Program(t, "epmd"), "-address", "127.0.0.1", "-port", mapperPort))
	config := filepath.Join(dir, "rabbitmq.conf")
	check(t, os.WriteFile(config, []byte("listeners.tcp.only = 127.0.0.1:"+port+"\n"), 0o600))
	s := &RabbitServer{URL: "amqp://guest:guest@127.0.0.1:" + port + "/", t: t, env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8",
		"ERL_EPMD_ADDRESS=127.0.0.1", "ERL_EPMD_PORT=" + mapperPort, "ERL_CRASH_DUMP_SECONDS=0",
		"ERL_FLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} +S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none",
		"RABBITMQ_NODENAME=test@localhost", "RABBITMQ_DIST_PORT=" + FreePort(t), "RABBITMQ_CONFIG_FILE=" + config,
		"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "none"), "RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "plugins"),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir, "RABBITMQ_LOGS=-",
		// The script then becomes the broker, so that a signal to it reaches the broker.
		"RABBITMQ_ALLOW_INPUT=1",
	}}
	s.Start()
	return s
}

// Start starts the broker again, with its data, after [Process.Kill] or [Process.Stop].
func (s *RabbitServer) Start() {
	s.t.Helper()
	// The one on Debian's path is a wrapper that changes to the system's user and folders.
	cmd := exec.Command(Program(s.t, "/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server"), "-noinput")
	cmd.Env = s.env
	s.Process = Background(s.t, cmd)
	s.Await("started TCP listener")
}
