package manual_test

import (
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

var notInAnchor = regexp.MustCompile(`[^\p{L}\p{N} _-]`)

// anchors returns the ids that GitHub gives to a page's headings.
func (p page) anchors() (ids []string) {
	seen := map[string]int{}
	for _, heading := range p.headings {
		id := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
		if seen[id] == 0 {
			ids = append(ids, id)
		} else {
			ids = append(ids, fmt.Sprintf("%s-%d", id, seen[id]))
		}
		seen[id]++
	}
	return ids
}

// target is a file of the repository, and perhaps a heading in it.
type target struct{ file, anchor string }

// targetsOf returns where the links of a page lead, leaving out those to other sites.
func targetsOf(t *testing.T, from string) (targets []target) {
	t.Helper()
	for _, link := range readPage(t, from).links {
		address := assert.Must(url.Parse(link))(t)
		if address.IsAbs() {
			continue
		}
		file := from
		if address.Path != "" {
			file = path.Join(path.Dir(from), address.Path)
		}
		targets = append(targets, target{file: file, anchor: address.Fragment})
	}
	return targets
}

func TestEveryLinkAndAnchorResolves(t *testing.T) {
	anchors := map[string][]string{}
	pages := pagesMatching(t, "*.md", "docs/*.md", "docs/*/*.md")
	for _, file := range pages {
		anchors[file] = readPage(t, file).anchors()
	}
	for _, from := range pages {
		for _, to := range targetsOf(t, from) {
			if _, err := os.Stat(path.Join(root, to.file)); err != nil {
				t.Errorf("%s links to %s, which does not exist", from, to.file)
			} else if to.anchor != "" && !slices.Contains(anchors[to.file], to.anchor) {
				t.Errorf("%s links to %s, which has no heading #%s", from, to.file, to.anchor)
			}
		}
	}
}

func TestEachREADMEListsEveryPage(t *testing.T) {
	for _, readme := range pagesMatching(t, "README*.md") {
		listed := targetsOf(t, readme)
		for _, file := range pagesMatching(t, "docs/*.md", "docs/*/*.md") {
			isListed := slices.ContainsFunc(listed, func(to target) bool { return to.file == file })
			if !isListed {
				t.Errorf("%s does not list %s", readme, file)
			}
		}
	}
}
