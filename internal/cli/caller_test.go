package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/rest"
	"github.com/featreg/featreg/internal/testkit/site"
)

// caller runs the built binary against a registry, with one account's token.
type caller struct {
	t   *testing.T
	env []string
}

func callerOf(t *testing.T, s *rest.Server, actor state.Actor) caller {
	return caller{t: t, env: []string{"FEATREG_URL=" + s.URL, "FEATREG_TOKEN=" + s.Token(actor)}}
}

func (c caller) command(args ...string) *exec.Cmd {
	cmd := testkit.Command(c.t, args...)
	cmd.Env = append(cmd.Env, c.env...)
	return cmd
}

// answer is what a command printed.
type answer struct {
	testkit.Outcome
	t *testing.T
}

// exits runs a command, and insists on its exit code.
func (c caller) exits(code int, args ...string) answer {
	c.t.Helper()
	outcome := testkit.Run(c.t, c.command(args...))
	if outcome.Code != code {
		c.t.Fatalf("%q exited with %d, want %d:\n%s%s", args, outcome.Code, code, outcome.Stdout, outcome.Stderr)
	}
	return answer{Outcome: outcome, t: c.t}
}

// says looks for texts in both streams, whatever blanks align them.
func (a answer) says(texts ...string) answer {
	a.t.Helper()
	for _, text := range texts {
		if !strings.Contains(strings.Join(strings.Fields(a.Stdout+a.Stderr), " "), text) {
			a.t.Errorf("%q is not in:\n%s%s", text, a.Stdout, a.Stderr)
		}
	}
	return a
}

// decoded reads an answer's standard output as JSON.
func decoded[T any](a answer) (value T) {
	a.t.Helper()
	assert.NoError(a.t, json.Unmarshal([]byte(a.Stdout), &value))
	return value
}

// saved writes a file in a new folder, and returns its path.
func saved(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	assert.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func withClicks(t *testing.T) (s *rest.Server, owner, reviewer caller) {
	s = rest.New(t)
	s.Published(site.Clicks()...)
	return s, callerOf(t, s, s.Owner), callerOf(t, s, s.Reviewer)
}

const ordersSheet = "name,source_id,field,key_type,prefix,map_func\norders_7d,12,ord7,uid,u_,double\n"

func serveAs(t *testing.T, db *testkit.Database, token string) (*testkit.Process, caller) {
	server := testkit.Start(t, "serve", "--listen", "127.0.0.1:0", "--db", db.URL)
	return server, caller{t: t, env: []string{"FEATREG_URL=" + server.URL, "FEATREG_TOKEN=" + token}}
}
