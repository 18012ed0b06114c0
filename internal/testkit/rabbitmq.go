package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// RabbitServer is a RabbitMQ broker of one test's own.
type RabbitServer struct {
	*Process
	// URL is the broker's AMQP address. It shadows [Process.URL], which is empty.
	URL string

	t      testing.TB
	server string
	env    []string
}

// RabbitMQ starts an empty broker on loopback: the one that FEATREG_TEST_RABBITMQ names, or else the
// system's. Each setting is a line of rabbitmq.conf.
func RabbitMQ(t testing.TB, settings ...string) *RabbitServer {
	t.Helper()
	dir := t.TempDir()
	port := FreePort(t)
	mapperPort := FreePort(t)
	path := os.Getenv("PATH")
	server := os.Getenv("FEATREG_TEST_RABBITMQ")
	mapper := "epmd"
	if server == "" {
		// The one on Debian's path is a wrapper that changes to the system's user and folders.
		server = Program(t, "/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
	} else { // its own Erlang is beside it
		path = filepath.Dir(server) + ":" + path
		mapper = filepath.Join(filepath.Dir(server), mapper)
	}
	// Erlang would start a port mapper as a daemon that outlives the test, unless it finds one running.
	Background(t, exec.Command(Program(t, mapper), "-address", "127.0.0.1", "-port", mapperPort))
	config := filepath.Join(dir, "rabbitmq.conf")
	settings = append(settings, "listeners.tcp.only = 127.0.0.1:"+port)
	assert.NoError(t, os.WriteFile(config, []byte(strings.Join(settings, "\n")+"\n"), 0o600))
	s := &RabbitServer{URL: "amqp://guest:guest@127.0.0.1:" + port + "/", t: t, server: server, env: []string{
		"PATH=" + path, "HOME=" + dir, "LANG=C.UTF-8",
		"ERL_EPMD_ADDRESS=127.0.0.1", "ERL_EPMD_PORT=" + mapperPort, "ERL_CRASH_DUMP_SECONDS=0",
		"ERL_FLAGS=-start_epmd false -kernel inet_dist_use_interface {127,0,0,1} " +
			"+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none",
		"RABBITMQ_NODENAME=test@localhost", "RABBITMQ_DIST_PORT=" + FreePort(t), "RABBITMQ_CONFIG_FILE=" + config,
		"RABBITMQ_CONF_ENV_FILE=" + filepath.Join(dir, "none"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + filepath.Join(dir, "plugins"),
		"RABBITMQ_MNESIA_BASE=" + filepath.Join(dir, "data"), "RABBITMQ_LOG_BASE=" + dir, "RABBITMQ_LOGS=-",
		// By default the broker looks for a consumer's timeout only once a minute.
		"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-rabbit channel_tick_interval 250",
		// The script then becomes the broker, so that a signal to it reaches the broker.
		"RABBITMQ_ALLOW_INPUT=1",
	}}
	s.Start()
	return s
}

// Start starts the broker again, with its data, after [Process.Kill] or [Process.Stop].
func (s *RabbitServer) Start() {
	s.t.Helper()
	cmd := exec.Command(s.server, "-noinput")
	cmd.Env = s.env
	s.Process = Background(s.t, cmd)
	s.Await("started TCP listener")
}
