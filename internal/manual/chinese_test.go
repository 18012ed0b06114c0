package manual_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestChinesePagesHaveTheEnglishCommandsAndLinkBothWays(t *testing.T) {
	for _, chinese := range pagesMatching(t, "*.zh-CN.md", "docs/*.zh-CN.md") {
		t.Run(chinese, func(t *testing.T) {
			english := strings.Replace(chinese, ".zh-CN", "", 1)
			assert.Equal(t, readPage(t, chinese).blocks, readPage(t, english).blocks)
			assert.Len(t, readPage(t, chinese).headings, len(readPage(t, english).headings))
			assert.True(t, slices.Contains(targetsOf(t, english), target{file: chinese}), "no link to the Chinese")
			assert.True(t, slices.Contains(targetsOf(t, chinese), target{file: english}), "no link to the English")
		})
	}
}
