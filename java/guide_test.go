package java_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/jvm"
)

func readText(t *testing.T, path string) string { return string(assert.Must(os.ReadFile(path))(t)) }

func guideBlocks(t *testing.T, language string) (blocks []string) {
	fenced := regexp.MustCompile("(?s)```" + language + "\n(.*?)```")
	for _, match := range fenced.FindAllStringSubmatch(readText(t, "../docs/recipes/add-a-java-router.md"), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// Undoing the guide's steps must leave a router that compiles after each, and at last without the library.
func TestTheGuidesStepsLeadToTheExample(t *testing.T) {
	t.Parallel()
	gson := jvm.Jar(t, "gson")
	library := jvm.Compile(t, gson, "src/main")
	folder := t.TempDir()
	assert.NoError(t, os.CopyFS(folder, os.DirFS("example/example")))
	steps := guideBlocks(t, "diff")
	assert.Len(t, steps, 3)

	for step, diff := range slices.Backward(steps) {
		for _, hunk := range strings.Split(diff, "@@ ")[1:] {
			undo(t, folder, hunk)
		}
		if step > 0 {
			jvm.Compile(t, library, folder)
		}
	}
	ourImports := regexp.MustCompile(`import io\.github\.featreg\..*\n`)
	for _, path := range assert.Must(filepath.Glob(folder + "/*.java"))(t) {
		assert.NoError(t, os.WriteFile(path, []byte(ourImports.ReplaceAllString(readText(t, path), "")), 0o600))
	}
	jvm.Compile(t, gson, folder)
}

// undo takes a hunk, whose first line names a file, out of that file.
func undo(t *testing.T, folder, hunk string) {
	name, lines, _ := strings.Cut(hunk, "\n")
	var before, after strings.Builder
	for line := range strings.Lines(lines) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	path := filepath.Join(folder, name)
	code := readText(t, path)
	assert.True(t, strings.Count(code, after.String()) == 1, "%s does not have this once:\n%s", name, after.String())
	assert.NoError(t, os.WriteFile(path, []byte(strings.Replace(code, after.String(), before.String(), 1)), 0o600))
}

func TestTheGuidesOtherCodeIsTheCallingApps(t *testing.T) {
	words := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	blocks := guideBlocks(t, "java")
	assert.Len(t, blocks, 1)
	assert.Contains(t, words(readText(t, "example/app/CallingApp.java")), words(blocks[0]))
}
