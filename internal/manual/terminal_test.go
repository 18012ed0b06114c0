//go:build unix

package manual_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// terminal is one bash, in which a page's commands run in turn and keep their variables and background jobs.
type terminal struct {
	t       *testing.T
	bash    *testkit.Process
	input   io.Writer
	outputs string
	count   int
	// toTest turns the addresses on the pages into the test's own, and toPage turns them back.
	toTest, toPage *strings.Replacer
}

// openTerminal starts in an empty folder. addresses maps what the pages say to what stands in for it.
func openTerminal(t *testing.T, addresses map[string]string) *terminal {
	t.Helper()
	var toTest, toPage []string
	for shown, actual := range addresses {
		toTest = append(toTest, shown, actual)
		toPage = append(toPage, actual, shown)
	}
	term := &terminal{
		t:       t,
		outputs: t.TempDir(),
		toTest:  strings.NewReplacer(toTest...),
		toPage:  strings.NewReplacer(toPage...),
	}
	cmd := exec.Command(testkit.Program(t, "bash"), "-E", "-o", "pipefail")
	cmd.Dir = t.TempDir()
	cmd.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "FEATREG_") })
	cmd.Env = append(cmd.Env,
		"no_proxy=127.0.0.1",
		"TMPDIR="+t.TempDir(),
		"BINARY="+testkit.Binary(t),
		"CLONE="+assert.Must(filepath.Abs(root))(t))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	term.input = assert.Must(cmd.StdinPipe())(t)
	term.bash = testkit.Background(t, cmd)
	t.Cleanup(func() { _ = syscall.Kill(-term.bash.PID(), syscall.SIGKILL) }) // with all that it started
	term.send(`trap 'code=$?' ERR`)
	return term
}

func (term *terminal) send(line string) {
	term.t.Helper()
	assert.Must(fmt.Fprintln(term.input, line))(term.t)
}

// follow runs a step, and fails the test unless it ends as the page says.
func (term *terminal) follow(s step) {
	term.t.Helper()
	term.count++
	file := filepath.Join(term.outputs, fmt.Sprint(term.count))
	term.t.Logf("step %d: %s", term.count, strings.TrimSpace(s.command))
	term.send(fmt.Sprintf("code=0; { :\n%s} >'%s' 2>&1 </dev/null", term.toTest.Replace(s.command), file))
	term.send(fmt.Sprintf(`echo "step %d: $code."`, term.count))
	code := term.bash.Await(fmt.Sprintf(`step %d: (\d+)\.`, term.count))[1]

	compare := func() error {
		output := term.toPage.Replace(string(assert.Must(os.ReadFile(file))(term.t)))
		if code != s.exitCode() || !s.matches(output) {
			return fmt.Errorf("\n$ %sexited with %s and printed:\n%s\nThe page has exit code %s and:\n%s",
				s.command, code, output, s.exitCode(), s.shown)
		}
		return nil
	}
	if s.keepsRunning() {
		testkit.Eventually(term.t, compare)
	} else if err := compare(); err != nil {
		term.t.Error(err)
	}
}

// source runs one of the scripts in testdata, which make what a page takes for granted. Each paragraph is a step,
// with a time limit of its own.
func (term *terminal) source(script string) {
	term.t.Helper()
	text := string(assert.Must(os.ReadFile(filepath.Join("testdata", script)))(term.t))
	for paragraph := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
		term.follow(step{command: paragraph + "\n"})
		if term.t.Failed() {
			term.t.FailNow()
		}
	}
}
