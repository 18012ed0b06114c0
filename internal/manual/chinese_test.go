package manual_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

// figure matches a measurement, such as 38.1 ms.
var figure = regexp.MustCompile(`\d[\d.,]* (?:µs|ms|s|KiB|MiB|GiB)\b`)

func TestChinesePagesHaveTheEnglishCommandsAndFiguresAndLinkBothWays(t *testing.T) {
	for _, chinese := range pagesMatching(t, "*.zh-CN.md", "docs/*.zh-CN.md") {
		t.Run(chinese, func(t *testing.T) {
			english := strings.Replace(chinese, ".zh-CN", "", 1)
			translation, original := readPage(t, chinese), readPage(t, english)
			assert.Equal(t, translation.blocks, original.blocks)
			assert.Equal(t, figure.FindAllString(translation.text, -1), figure.FindAllString(original.text, -1))
			assert.Len(t, translation.headings, len(original.headings))
			assert.True(t, slices.Contains(targetsOf(t, english), target{file: chinese}), "no link to the Chinese")
			assert.True(t, slices.Contains(targetsOf(t, chinese), target{file: english}), "no link to the English")
		})
	}
}
