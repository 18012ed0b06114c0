package counting_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/featreg/featreg/internal/graph/counting"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/internal/testkit/interactions"
)

func inZone(t *testing.T, name string) counting.Options {
	return counting.Options{Zone: assert.Must(counting.ParseZone(name))(t), MaxBadPercent: 50}
}

func writeLog(t *testing.T, path, text string) string {
	assert.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func newLog(t *testing.T, text string) string {
	return writeLog(t, filepath.Join(t.TempDir(), "log"), text)
}

func packed(t *testing.T, text string) string {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	assert.Must(writer.Write([]byte(text)))(t)
	assert.NoError(t, writer.Close())
	return out.String()
}

func countInto(
	t *testing.T, out string, options counting.Options, again counting.Again, logs ...string,
) (counting.Lines, error) {
	count := assert.Must(counting.New(options))(t)
	defer count.Close()
	if err := count.ReadFiles(t.Context(), logs); err != nil {
		return count.Lines(), err
	}
	return count.Lines(), count.WriteFolder(t.Context(), out, again)
}

func countText(t *testing.T, options counting.Options, text string) ([]string, counting.Lines, error) {
	out := t.TempDir()
	lines, err := countInto(t, out, options, counting.Recognise, newLog(t, text))
	return interactions.Counts(t, out), lines, err
}

func TestLogsAsPeopleHaveThemGiveTheSameCounts(t *testing.T) {
	// 1798732800 is the first second of 2027 in Shanghai.
	const (
		header = "timestamp,userId,action,targetId\n"
		rows   = "1798732799,007,click,127525757991925097\n1798732800,007,click,钉\n1798732801,007,click,钉\n"
	)
	timestamps := func(last, first, second string) string {
		return strings.NewReplacer("1798732799", last, "1798732800", first, "1798732801", second).Replace(rows)
	}
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, text := range map[string]string{
		"no header":      rows,
		"header":         header + rows,
		"TSV":            strings.ReplaceAll(header+rows, ",", "\t"),
		"semicolons":     strings.ReplaceAll(rows, ",", ";"),
		"Hive":           strings.ReplaceAll(rows, ",", "\x01"),
		"blanks":         strings.ReplaceAll(header+rows, ",", " , "),
		"BOM and CRLF":   "\uFEFF" + strings.ReplaceAll(header+rows, "\n", "\r\n"),
		"CR":             strings.ReplaceAll(header+rows, "\n", "\r"),
		"UTF-16":         assert.Must(utf16.String(header + rows))(t),
		"quoted":         `"` + strings.NewReplacer(",", `","`, "\n", "\"\r\n\"").Replace(header+rows) + `"`,
		"no last end":    strings.TrimSpace(rows),
		"empty rows":     "\n" + header + ",,,\n" + rows + "\n\n",
		"joined files":   header + strings.Replace(rows, "\n", "\n\uFEFF"+header, 1),
		"gzip members":   packed(t, header) + packed(t, rows),
		"one name other": "time,userId,action,targetId\n" + rows,
		"other columns":  "ip,Timestamp,USER_ID,action,Target ID\n" + strings.ReplaceAll(rows, "17987", `"a,b",17987`),
		"fractions":      timestamps("1798732799999", "1798732800.000", "1798732801000000"),
		"RFC 3339":       timestamps("2026-12-31T15:59:59.9Z", "2027-01-01T00:00:00+08:00", "2026-12-31 11:00:01-0500"),
	} {
		counts, lines, err := countText(t, inZone(t, "Asia/Shanghai"), text)
		assert.True(t, err == nil && lines.Bad == 0, "%s: %v, %v", name, err, lines)
		assert.Equal(t, counts, []string{"2026-12-31 007 click 127525757991925097 1", "2027-01-01 007 click 钉 2"})
	}
}

func TestQuotesKeepAnIDExactAndAColumnCanNameTheTargetsType(t *testing.T) {
	counts, _, err := countText(t, inZone(t, "UTC"),
		"targetType,timestamp,userId,action,targetId\nProduct,1798761600,\" a,\"\"b\",view,5\" nails\n")
	assert.NoError(t, err)
	assert.Equal(t, counts, []string{`2027-01-01  a,"b view product:5" nails 1`})
}

func TestDaysFollowTheZonesSummerTime(t *testing.T) {
	options := inZone(t, "America/New_York")
	text := "2026-07-01T04:00:00Z,a,x,b\n2026-12-01T04:59:59Z,a,x,b\n2026-07-01 03:59:59,a,x,b\n"
	_, lines, _ := countText(t, options, text)
	assert.Contains(t, lines.Faulty[0].First[0].Reason, "names no zone", "--log-zone")

	options.LogZone = time.UTC
	counts, _, err := countText(t, options, text)
	assert.NoError(t, err)
	assert.Equal(t, counts, []string{"2026-06-30 a x b 1", "2026-07-01 a x b 1", "2026-11-30 a x b 1"})
}

func TestBadLinesAreShownByNumberAcrossChunks(t *testing.T) {
	const goodLines = 60_000 // more than a chunk
	bad := [][2]string{
		{"1798761600,a,click", "it has 3 fields, not 4"},
		{"01/02/2027,a,click,b", `timestamp "01/02/2027" is neither`},
		{"202701041230,a,click,b", "is neither"},
		{fmt.Sprint(time.Now().Add(25*time.Hour).Unix(), ",a,click,b"), "more than a day in the future"},
		{strings.Repeat("x", 2_500_000), "longer than 1 MiB"},
		{"1798761600,,click,b", "userId is empty"},
		{`1798761600,a,click,\N`, "targetId is null"},
		{"1798761600,\xb6\xa4,click,b", "userId is not UTF-8"},
		{`1798761600,"a,click,b`, "a quote is not closed"},
		{"1798761600,a\x1fb,click,b", "control characters"},
		{"the eleventh is only counted"},
	}
	var text strings.Builder
	text.WriteString(strings.Repeat("1798761600,a,click,b\n", goodLines))
	for _, line := range bad {
		text.WriteString(line[0] + "\n1798761600,a,click,b\n")
	}
	counts, lines, err := countText(t, inZone(t, "UTC"), text.String())
	assert.NoError(t, err)
	assert.Equal(t, counts, []string{fmt.Sprint("2027-01-01 a click b ", goodLines+len(bad))})
	assert.Equal(t, lines.Bad, int64(len(bad)))
	assert.Len(t, lines.Faulty[0].First, len(bad)-1)
	for i, line := range lines.Faulty[0].First {
		assert.Equal(t, line.Number, int64(goodLines+1+2*i))
		assert.Contains(t, line.Reason, bad[i][1])
	}
}

func TestALogThatCannotBeTrustedWritesNothing(t *testing.T) {
	const line = "1798761600,a,click,b\n"
	whole := packed(t, strings.Repeat(line, 1000))
	for want, text := range map[string]string{
		"in the middle of its gzip data":  whole[:len(whole)-10],
		"2 of 3 lines are bad":            line + "x\ny\n",
		"lacks targetId":                  "action,userId,timestamp,item\nclick,a,1798761600,b\n",
		"log:2: this header has other co": line + "timestamp,targetId,action,userId\n" + line,
	} {
		counts, _, err := countText(t, inZone(t, "UTC"), text)
		assert.ErrorContains(t, err, want)
		assert.Len(t, counts, 0)
	}
}
