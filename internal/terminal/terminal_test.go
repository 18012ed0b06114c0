package terminal

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/featreg/featreg/internal/testkit/assert"
)

func TestTableAlignsChineseAndDefusesEscapes(t *testing.T) {
	var out strings.Builder
	err := Table(&out, [][]string{
		{"NAME", "TEAM"},
		{"点击数", "ads"},
		{"\x1b[2J\n", "\u202eabc\xff"},
		{"é", strings.Repeat("长", 40)},
	})
	want := "NAME       TEAM\n" +
		"点击数     ads\n" +
		`\x1b[2J\n  \u202eabc` + "\uFFFD\n" +
		"é          " + strings.Repeat("长", 29) + "…\n"
	assert.NoError(t, err)
	assert.Equal(t, out.String(), want)
}

func TestProgressShowsOnlyLongWorkAndClearsItsLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for took, want := range map[time.Duration]string{
			500 * time.Millisecond:  "",
			2500 * time.Millisecond: "\r\x1b[KPlanning… 1s\r\x1b[KPlanning… 2s\r\x1b[K",
		} {
			var out strings.Builder
			done := showProgress(&out, func() string { return "Planning" })
			time.Sleep(took)
			done()
			assert.Equal(t, out.String(), want)
		}
	})
}
