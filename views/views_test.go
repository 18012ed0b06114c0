package views_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	addressAttribute = regexp.MustCompile(`\b(?:href|src|action|formaction|data-url)=("[^"]*|\{\s*[\w.]*)`)
	goesThroughHref  = regexp.MustCompile(`^\{\s*(ui\.)?Href$`)
)

// This covers the states of a page that no other test reaches.
func TestEveryAddressInATemplateGetsTheBasePath(t *testing.T) {
	files, err := filepath.Glob("*/*.templ")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d templates: %v", len(files), err)
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range addressAttribute.FindAllStringSubmatch(string(source), -1) {
			isAnchor := strings.HasPrefix(match[1], `"#`)
			if !isAnchor && !goesThroughHref.MatchString(match[1]) {
				t.Errorf("%s: %s needs ui.Href, or it breaks behind a proxy's prefix", file, match[0])
			}
		}
	}
}
