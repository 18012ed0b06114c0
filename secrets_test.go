package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gorm.io/gorm"

	"github.com/featreg/featreg/internal/catalog"
	"github.com/featreg/featreg/internal/services"
	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// waysToSecrets follows a type's exported fields and the results of its methods. It returns each path that ends at
// something from which an item's secrets can be had.
func waysToSecrets(t reflect.Type, path string, seen map[reflect.Type]bool) []string {
	holders := []reflect.Type{
		reflect.TypeFor[catalog.Catalog](),
		reflect.TypeFor[state.Replica](),
		reflect.TypeFor[state.Canary](),
		reflect.TypeFor[gorm.DB](),
	}
	if slices.Contains(holders, t) {
		return []string{path}
	}
	if seen[t] {
		return nil
	}
	seen[t] = true
	var ways []string
	for _, next := range obtainableFrom(t) {
		ways = append(ways, waysToSecrets(next.got, path+next.how, seen)...)
	}
	return ways
}

// step is one way to get a value from another.
type step struct {
	how string
	got reflect.Type
}

func obtainableFrom(t reflect.Type) []step {
	var steps []step
	for method := range t.Methods() {
		steps = append(steps, step{how: "." + method.Name, got: method.Type})
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map, reflect.Chan:
		steps = append(steps, step{got: t.Elem()})
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			if field.IsExported() { // as a pointer, which has all the methods
				steps = append(steps, step{how: "." + field.Name, got: reflect.PointerTo(field.Type)})
			}
		}
	case reflect.Func:
		for result := range t.Outs() {
			steps = append(steps, step{how: "()", got: result})
		}
		for parameter := range t.Ins() {
			if parameter.Kind() != reflect.Func {
				continue
			}
			for given := range parameter.Ins() {
				steps = append(steps, step{how: "(callback)", got: given})
			}
		}
	}
	return steps
}

func TestNoUseCaseLeadsToAnUnmaskedItem(t *testing.T) {
	waysFrom := func(root reflect.Type) []string { return waysToSecrets(root, root.Name(), map[reflect.Type]bool{}) }
	assert.Len(t, waysFrom(reflect.TypeFor[services.UseCases]()), 0)
	assert.HasPrefix(t, waysFrom(reflect.TypeFor[services.Set]())[0], "Set.Replica") // the search does find a way
}

func TestThePagesAndRESTTakeNothingButUseCases(t *testing.T) {
	forbidden := []string{"services.Set", "services.Open", "state.Replica", "state.Open", "catalog.Catalog", "gorm.DB"}
	for _, path := range sourceFiles(t, "web", "views", "api") {
		file := assert.Must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))(t)
		for node := range ast.Preorder(file) {
			if name := qualifiedName(node); slices.Contains(forbidden, name) {
				t.Errorf("%s uses %s", path, name)
			}
		}
	}
}

// sourceFiles lists the Go files below some folders, without the tests.
func sourceFiles(t *testing.T, folders ...string) []string {
	var paths []string
	for _, folder := range folders {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				paths = append(paths, path)
			}
			return err
		})
		assert.NoError(t, err)
	}
	return paths
}

// qualifiedName returns a name such as "state.Open" if a node is one, and otherwise "".
func qualifiedName(node ast.Node) string {
	selector, isSelector := node.(*ast.SelectorExpr)
	if !isSelector {
		return ""
	}
	qualifier, isName := selector.X.(*ast.Ident)
	if !isName {
		return ""
	}
	return qualifier.Name + "." + selector.Sel.Name
}
