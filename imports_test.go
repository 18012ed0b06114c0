package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/featreg/featreg/"

// dependencies lists all that the packages matching a pattern import, directly or not,
// outside the standard library. Our own packages are named without the module.
func dependencies(t *testing.T, pattern string) []string {
	t.Helper()
	out, err := exec.Command("go", "list", "-f", `{{join .Deps "\n"}}`, "./"+pattern).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", pattern, err)
	}
	var found []string
	for path := range strings.FieldsSeq(string(out)) {
		if host, _, _ := strings.Cut(path, "/"); strings.Contains(host, ".") {
			found = append(found, strings.TrimPrefix(path, module))
		}
	}
	return found
}

// Each package may import only those in later layers.
func TestImportsGoOneWay(t *testing.T) {
	layers := [][]string{
		{"internal/cli"},
		{"web", "api"},
		{"internal/services", "internal/feed"},
		{"internal/registry"},
		{"internal/browse", "internal/replay"},
		{"internal/accounts", "internal/health"},
		{"internal/fleet"},
		{"internal/notify"},
		{"internal/state"},
		{"auth", "internal/catalog", "internal/tables", "internal/store"},
		{"models"},
	}
	for depth, layer := range layers {
		for _, name := range layer {
			imported := dependencies(t, name)
			for _, above := range slices.Concat(layers[:depth+1]...) {
				if slices.Contains(imported, above) {
					t.Errorf("%s imports %s", name, above)
				}
			}
		}
	}
}

func TestViewsAndUseCasesDoNotImportEachOther(t *testing.T) {
	for _, path := range dependencies(t, "internal/services") {
		if strings.HasPrefix(path, "views") {
			t.Errorf("a use case imports %s", path)
		}
	}
	for _, path := range dependencies(t, "views/...") {
		if path == "internal/state" || path == "internal/catalog" {
			t.Errorf("a view imports %s", path)
		}
	}
}

// Package models may use a well-kept library. Of our own packages it uses only some that know nothing of items.
func TestModelsImportOnlyLeafPackagesOfOurs(t *testing.T) {
	leaves := []string{"internal/decimal", "internal/graph/dql", "internal/localtime", "internal/secrets"}
	for _, path := range dependencies(t, "models") {
		host, _, _ := strings.Cut(path, "/")
		isOurs := !strings.Contains(host, ".")
		if isOurs && !slices.Contains(leaves, path) {
			t.Errorf("models imports %s", path)
		}
	}
}

func TestPublicPackagesLeaveTheServersLibrariesOut(t *testing.T) {
	for _, pattern := range []string{"models", "client", "router", "router/caller", "router/service"} {
		for _, path := range dependencies(t, pattern) {
			for _, banned := range []string{"gorm.io/", "labstack/echo", "go-sql-driver/", "modernc.org/", "casbin"} {
				if strings.Contains(path, banned) {
					t.Errorf("%s imports %s", pattern, path)
				}
			}
		}
	}
}

func TestOnlyTheRoutersServiceLinksGraphQL(t *testing.T) {
	isGraphQL := func(path string) bool {
		return strings.Contains(path, "gqlgen") || strings.Contains(path, "gqlparser")
	}
	for _, pattern := range []string{"client", "router", "router/caller", "router/traininglog", "router/service"} {
		if links := slices.ContainsFunc(dependencies(t, pattern), isGraphQL); links != (pattern == "router/service") {
			t.Errorf("does %s link a GraphQL library? %t", pattern, links)
		}
	}
}
