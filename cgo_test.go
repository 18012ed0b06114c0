package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// Go turns cgo on wherever it finds a C compiler, so that is what a first `go run . demo` gets.
func TestABuildWithCgoCompilesNoCLibrary(t *testing.T) {
	list := exec.Command("go", "list", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}", ".")
	list.Env = append(list.Environ(), "CGO_ENABLED=1")
	withC := strings.Fields(string(assert.Must(list.Output())(t)))

	// This only calls calloc and free. It has no C source, and no build tag turns it off.
	assert.Equal(t, withC, []string{"github.com/cockroachdb/pebble/v2/internal/manual"})
}
