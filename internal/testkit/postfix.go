package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// unpackedDir holds the Debian packages that scripts/install-test-deps unpacks, a folder for each.
const unpackedDir = "/opt/featreg-test"

// postfixMain takes the unpacked package and the instance's folder. It makes no DNS lookup, and uses
// accounts that every Debian system has.
const postfixMain = `compatibility_level = 3.6
daemon_directory = %[1]s/usr/lib/postfix/sbin
shlib_directory = %[1]s/usr/lib/postfix
import_environment = MAIL_CONFIG LD_LIBRARY_PATH=%[1]s/usr/lib/postfix
meta_directory = %[2]s
queue_directory = %[2]s/queue
data_directory = %[2]s/data
maillog_file_prefixes = %[2]s
maillog_file = %[2]s/log
mail_owner = mail
setgid_group = news
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
myhostname = mx.example.com
mydestination = example.com
mynetworks =
alias_maps =
local_recipient_maps = inline:{team=yes, featreg=yes}
smtpd_relay_restrictions = reject_unauth_destination
smtpd_peername_lookup = no
smtpd_client_event_limit_exceptions = static:all
smtpd_error_sleep_time = 0
in_flow_delay = 0
`

// postfixServices has no queue manager and no delivery agent, so no mail can leave the queue.
const postfixServices = `%s inet n - n - - smtpd
cleanup unix n - n - 0 cleanup
rewrite unix - - n - - trivial-rewrite
postlog unix-dgram n - n - 1 postlogd
`

// PostfixServer is a Postfix of one test's own. It takes mail for team@example.com and
// featreg@example.com, relays for nobody, and delivers nothing.
type PostfixServer struct {
	// Address is its host and port. It offers no TLS.
	Address string

	t       testing.TB
	root    string
	dir     string
	process *Process
}

// Postfix starts a server on loopback. Each setting is a line of main.cf. Postfix runs only as root,
// so another user needs sudo to ask for no password.
func Postfix(t testing.TB, settings ...string) *PostfixServer {
	t.Helper()
	s := &PostfixServer{
		Address: "127.0.0.1:" + FreePort(t),
		t:       t,
		root:    filepath.Join(unpackedDir, "postfix"),
	}
	Program(t, s.master())
	if err := asRoot("true").Run(); err != nil {
		t.Skip("Postfix runs only as root; run `sudo -v` first")
	}
	s.dir = shortTempDir(t)
	t.Cleanup(func() { mustRun(t, asRoot("rm", "-r", s.dir)) })
	assert.NoError(t, os.Chmod(s.dir, 0o755))
	for _, folder := range []string{"data", "queue/pid", "queue/public", "queue/private", "queue/incoming"} {
		mustRun(t, asRoot("install", "-d", "-o", "mail", filepath.Join(s.dir, folder)))
	}
	s.write("log", "") // made here, it stays readable
	s.write("master.cf", fmt.Sprintf(postfixServices, s.Address))
	s.start(settings)
	return s
}

// Reconfigure restarts the server with other settings in place of those that it was given.
func (s *PostfixServer) Reconfigure(settings ...string) {
	s.t.Helper()
	s.process.Stop()
	s.start(settings)
}

// Log returns what the server has logged so far.
func (s *PostfixServer) Log() string {
	s.t.Helper()
	log, err := os.ReadFile(filepath.Join(s.dir, "log"))
	assert.NoError(s.t, err)
	return string(log)
}

func (s *PostfixServer) start(settings []string) {
	s.t.Helper()
	s.write("main.cf", fmt.Sprintf(postfixMain, s.root, s.dir)+strings.Join(settings, "\n")+"\n")
	libraries := "LD_LIBRARY_PATH=" + filepath.Join(s.root, "usr/lib/postfix")
	process := Background(s.t, asRoot("env", libraries, s.master(), "-c", s.dir))
	s.process = process
	s.t.Cleanup(func() {
		process.Stop() // unlike a kill, this passes through sudo and ends the children too
		if s.t.Failed() {
			s.t.Logf("Postfix's log:\n%s", s.Log())
		}
	})
	awaitListener(s.t, s.Address)
}

func (s *PostfixServer) master() string { return filepath.Join(s.root, "usr/lib/postfix/sbin/master") }

func (s *PostfixServer) write(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	assert.NoError(s.t, os.WriteFile(path, []byte(text), 0o644))
	// Postfix waits for a file that has just been written to settle.
	assert.NoError(s.t, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Minute)))
}

func asRoot(program string, args ...string) *exec.Cmd {
	if os.Geteuid() == 0 {
		return exec.Command(program, args...)
	}
	return exec.Command("sudo", append([]string{"--non-interactive", program}, args...)...)
}
