//go:build unix

package manual_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/jvm"
)

// Each page starts from testdata/shell.sh and a script of its own name.
func TestTheTutorialAndTheRecipesDoWhatTheyShow(t *testing.T) {
	// The pages mostly wait for routers' reports, so they all run at once, which t.Parallel would not allow.
	var running sync.WaitGroup
	for _, file := range pagesMatching(t, "docs/tutorial.md", "docs/recipes/*.md") {
		name := strings.TrimSuffix(path.Base(file), ".md")
		running.Go(func() { t.Run(name, func(t *testing.T) { followPage(t, name, readPage(t, file)) }) })
	}
	running.Wait()
}

func followPage(t *testing.T, name string, p page) {
	steps := p.steps()
	assert.True(t, len(steps) > 0, "the page has no commands")
	testkit.Program(t, "curl")
	testkit.Program(t, "redis-cli")
	if name == "add-a-java-router" {
		testkit.Program(t, "javac")
		jvm.Jar(t, "gson")
	}
	term := openTerminal(t, standIns(t))
	term.source("shell.sh")
	term.source(name + ".sh")
	for _, s := range steps {
		term.follow(s)
	}
}

// standIns starts the servers that the pages name, and returns their addresses by those on the pages. The database
// holds the hand-edited sample tables.
func standIns(t *testing.T) map[string]string {
	db := testkit.MySQL(t)
	for _, file := range []string{"featuredb.sql", "register.sql"} {
		db.Exec(t, string(assert.Must(os.ReadFile(filepath.Join("../testkit/legacy", file)))(t)))
	}
	return map[string]string{
		"mysql://featreg:password@db.example.com:3306/featuredb": db.URL,

		"redis-1.example.com:6379": testkit.Redis(t).Addr,
		"redis-2.example.com:6379": testkit.Redis(t).Addr,
		"127.0.0.1:8080":           "127.0.0.1:" + testkit.FreePort(t),
		"127.0.0.1:8081":           "127.0.0.1:" + testkit.FreePort(t),
		"127.0.0.1:8090":           "127.0.0.1:" + testkit.FreePort(t),
	}
}
