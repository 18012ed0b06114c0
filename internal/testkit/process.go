package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Process is a running program whose standard output and error are captured.
type Process struct {
	// URL is where the program listens. Only Start and StartWith set it.
	URL string

	t      testing.TB
	cmd    *exec.Cmd
	output *transcript
	exited chan struct{}
}

// Background starts any program and kills it when the test ends. A failed test
// logs its output. If cmd has a standard error already, it keeps that.
func Background(t testing.TB, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, output: &transcript{grown: make(chan struct{})}, exited: make(chan struct{})}
	cmd.Stdout = p.output
	if cmd.Stderr == nil {
		cmd.Stderr = p.output
	}
	assert.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // Process.Wait reads the outcome from ProcessState
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("output of %s:\n%s", cmd, p.Output())
		}
	})
	return p
}

// Output returns everything that the program has printed so far.
func (p *Process) Output() string {
	text, _ := p.output.read()
	return text
}

// Await waits until the output matches a regular expression, and returns the
// match followed by its groups.
func (p *Process) Await(pattern string) []string {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	timeout := time.After(patience)
	for {
		text, grown := p.output.read()
		if match := wanted.FindStringSubmatch(text); match != nil {
			return match
		}
		select {
		case <-grown:
		case <-p.exited:
			if !wanted.MatchString(p.Output()) {
				p.t.Fatalf("%s ended without printing %q", p.cmd, pattern)
			}
		case <-timeout:
			p.t.Fatalf("%s did not print %q", p.cmd, pattern)
		}
	}
}

// Wait waits for the program to end and returns its exit code.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatalf("%s did not end", p.cmd)
	}
	return p.cmd.ProcessState.ExitCode()
}

// PID is the program's process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, unless the program has already ended.
func (p *Process) Signal(signal os.Signal) { _ = p.cmd.Process.Signal(signal) }

// Stop ends the program with SIGTERM and returns its exit code.
func (p *Process) Stop() int {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	return p.Wait()
}

// Kill ends the program with SIGKILL, as a crash would.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.exited
}

// transcript collects output and tells readers when there is more.
type transcript struct {
	mu    sync.Mutex
	text  bytes.Buffer
	grown chan struct{}
}

func (o *transcript) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.grown)
	o.grown = make(chan struct{})
	return o.text.Write(b)
}

func (o *transcript) read() (text string, grown <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String(), o.grown
}

// Program returns the path of the first of the named programs that is
// installed, and skips the test if none is.
func Program(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skipf("%s is not installed; `make test` installs it", names[0])
	return ""
}
