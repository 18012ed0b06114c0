package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// MySQLServer is a server of one test's own, for outages and restores. It
// keeps its address across restarts.
type MySQLServer struct {
	*Database

	t       testing.TB
	dir     string
	command []string
	process *Process
}

// OwnMySQL starts a private server with one empty schema.
func OwnMySQL(t testing.TB) *MySQLServer {
	t.Helper()
	return startMySQL(t, chosenMySQL(t))
}

// Galera starts a private MariaDB Galera cluster of one node, with one empty schema.
func Galera(t testing.TB) *MySQLServer {
	t.Helper()
	const provider = "/usr/lib/galera/libgalera_smm.so"
	if _, err := os.Stat(provider); err != nil {
		t.Skip("Galera is not installed; `make test` installs it with MariaDB")
	}
	return startMySQL(t, mariaDB(t),
		"--wsrep-on", "--wsrep-provider="+provider, "--wsrep-cluster-address=gcomm://", "--binlog-format=ROW",
		"--wsrep-node-address=127.0.0.1",
		"--wsrep-provider-options=gcache.size=8M;gmcast.listen_addr=tcp://127.0.0.1:"+FreePort(t))
}

func startMySQL(t testing.TB, mysqld string, options ...string) *MySQLServer {
	t.Helper()
	s := &MySQLServer{t: t, dir: shortTempDir(t)}
	t.Cleanup(func() { _ = os.RemoveAll(s.dir) })
	server, command := installMySQL(t, mysqld, s.dir)
	s.command = slices.Concat(command, options)
	s.launch()
	s.Database, _ = newSchema(t, server)
	return s
}

func (s *MySQLServer) launch() {
	s.t.Helper()
	s.process = Background(s.t, exec.Command(s.command[0], s.command[1:]...))
}

// NewSchema returns another empty schema on the server.
func (s *MySQLServer) NewSchema(t testing.TB) *Database {
	t.Helper()
	db, _ := newSchema(t, s.URL)
	return db
}

// Stop shuts the server down.
func (s *MySQLServer) Stop() {
	s.t.Helper()
	s.process.Stop()
}

// Start starts a stopped server and waits until it answers.
func (s *MySQLServer) Start() {
	s.t.Helper()
	s.launch()
	Eventually(s.t, func() error { return s.SQL.PingContext(s.t.Context()) })
}

// Dump takes a cold backup for Restore: it stops the server, copies its files
// and starts it again. That needs no client tools, which MySQL's server package lacks.
func (s *MySQLServer) Dump() (backup string) {
	s.t.Helper()
	backup = s.t.TempDir()
	s.Stop()
	assert.NoError(s.t, os.CopyFS(backup, os.DirFS(dataDir(s.dir))))
	s.Start()
	return backup
}

// Restore stops the server, puts back the files that Dump copied, and starts it again.
func (s *MySQLServer) Restore(backup string) {
	s.t.Helper()
	s.Stop()
	assert.NoError(s.t, os.RemoveAll(dataDir(s.dir)))
	assert.NoError(s.t, os.CopyFS(dataDir(s.dir), os.DirFS(backup)))
	s.Start()
}

func dataDir(dir string) string { return filepath.Join(dir, "data") }

// chosenMySQL returns the mysqld that FEATREG_TEST_MYSQLD names, or else MariaDB's.
func chosenMySQL(t testing.TB) string {
	t.Helper()
	if mysqld := os.Getenv("FEATREG_TEST_MYSQLD"); mysqld != "" {
		return mysqld
	}
	return mariaDB(t)
}

func mariaDB(t testing.TB) string {
	t.Helper()
	return Program(t, "mariadbd", "/usr/sbin/mariadbd") // sbin is only on root's PATH
}

// installMySQL makes a new server's files under dir. It returns the server's URL and the
// command line that starts it.
func installMySQL(t testing.TB, mysqld, dir string) (server string, command []string) {
	t.Helper()
	options := []string{
		"--no-defaults", "--datadir=" + dataDir(dir), "--tmpdir=" + dir,
		"--innodb-log-file-size=48M", "--innodb-flush-log-at-trx-commit=2",
	}
	if os.Geteuid() == 0 {
		options = append(options, "--user=root")
	}
	if strings.Contains(mustRun(t, exec.Command(mysqld, "--version")), "MariaDB") {
		install := slices.Concat(options, []string{"--auth-root-authentication-method=normal", "--skip-test-db"})
		mustRun(t, exec.Command(Program(t, "mariadb-install-db"), install...))
	} else {
		mustRun(t, exec.Command(mysqld, append(options, "--initialize-insecure")...))
	}
	port := FreePort(t)
	serving := []string{
		"--bind-address=127.0.0.1", "--port=" + port, "--socket=" + filepath.Join(dir, "socket"),
		"--max-connections=1000", "--skip-log-bin", "--loose-mysqlx=OFF",
	}
	return "mysql://root@127.0.0.1:" + port, slices.Concat([]string{mysqld}, options, serving)
}
