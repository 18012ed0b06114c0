package manual_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/featreg/featreg/internal/testkit/assert"
)

const root = "../.."

// page is what the tests need of a Markdown file.
type page struct {
	text     string
	headings []string
	links    []string
	blocks   []codeBlock
}

type codeBlock struct {
	Language, Text string
}

// readPage parses a file, whose path is from the root of the repository, as GitHub does.
func readPage(t *testing.T, path string) page {
	t.Helper()
	source := assert.Must(os.ReadFile(filepath.Join(root, path)))(t)
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	p := page{text: string(source)}
	assert.NoError(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Heading:
			p.headings = append(p.headings, string(node.Lines().Value(source)))
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.FencedCodeBlock:
			block := codeBlock{Language: string(node.Language(source)), Text: string(node.Lines().Value(source))}
			p.blocks = append(p.blocks, block)
		}
		return ast.WalkContinue, nil
	}))
	return p
}

// pagesMatching returns paths from the root of the repository. Each pattern must match a file.
func pagesMatching(t *testing.T, patterns ...string) (paths []string) {
	t.Helper()
	for _, pattern := range patterns {
		matches := assert.Must(filepath.Glob(filepath.Join(root, pattern)))(t)
		assert.True(t, len(matches) > 0, "no page matches %s", pattern)
		for _, match := range matches {
			paths = append(paths, strings.TrimPrefix(filepath.ToSlash(match), root+"/"))
		}
	}
	return paths
}
