package testkit

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var sharedBinary shared

// Binary returns the path of a featreg binary built without cgo: the one that
// FEATREG_TEST_BINARY names, or else one built once for this test process.
func Binary(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("FEATREG_TEST_BINARY"); path != "" {
		return path
	}
	return sharedBinary.get(t, func(dir string) (string, []string) {
		path := filepath.Join(dir, "featreg")
		build := exec.Command("go", "build", "-o", path, "github.com/featreg/featreg")
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
		mustRun(t, build)
		return path, nil
	})
}

// Command prepares a run of the binary in an empty directory, without the
// developer's own FEATREG_* variables.
func Command(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(Binary(t), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "FEATREG_") })
	return cmd
}

// Start runs a featreg command that listens, and returns once it has logged its URL.
func Start(t testing.TB, args ...string) *Process {
	t.Helper()
	return StartWith(t, Command(t, args...))
}

// StartWith is Start for a Command whose environment or directory the test has changed.
func StartWith(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := Background(t, cmd)
	p.URL = p.Await(`\burl(?:=|":)"?(https?://[^\s"/]+)[\s"/]`)[1]
	return p
}

// Outcome is what a finished command left behind.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a command to its end. A non-zero exit code does not fail the test.
func Run(t testing.TB, cmd *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	var exit *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

func mustRun(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	outcome := Run(t, cmd)
	if outcome.Code != 0 {
		t.Fatalf("%s exited with %d:\n%s%s", cmd, outcome.Code, outcome.Stdout, outcome.Stderr)
	}
	return outcome.Stdout
}
