package testkit

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// shared is something too slow to make for every test. It is made for the
// first one that asks, and lasts as long as the test process.
type shared struct {
	mu    sync.Mutex
	value string
	// cleanerInput is the standard input of cleanerScript. It closes when this process ends, however
	// it ends. It is held here so that the garbage collector does not close it before then.
	cleanerInput io.WriteCloser
}

// cleanerScript runs a command, if it is given one, until its own standard input
// closes. Then it kills the command and removes the directory $0.
const cleanerScript = `[ $# -eq 0 ] || { "$@" >"$0/log" 2>&1 & }
trap '' INT
read -r _
[ $# -eq 0 ] || { kill -9 $!; wait; }
rm -rf "$0"`

// get returns the value, calling prepare the first time with an empty
// directory. prepare may return a command line to keep running.
func (s *shared) get(t testing.TB, prepare func(dir string) (value string, command []string)) string {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.value != "" {
		return s.value
	}
	shell := Program(t, "sh")
	dir := shortTempDir(t)
	defer func() {
		if s.value == "" {
			_ = os.RemoveAll(dir)
		}
	}()
	value, command := prepare(dir)
	cmd := exec.Command(shell, append([]string{"-c", cleanerScript, dir}, command...)...)
	input, err := cmd.StdinPipe()
	assert.NoError(t, err)
	assert.NoError(t, cmd.Start())
	s.value = value
	s.cleanerInput = input
	return value
}

// shortTempDir makes a directory whose path, unlike t.TempDir's, leaves room
// for a Unix socket's name.
func shortTempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "featreg-test-")
	assert.NoError(t, err)
	return dir
}
