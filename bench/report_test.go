package bench

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/featreg/featreg/internal/testkit"
	"github.com/featreg/featreg/internal/testkit/assert"
)

// table prints a benchmark's results as Markdown, a row as soon as it is known.
func table(headings ...string) (row func(cells ...string)) {
	row = func(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }
	fmt.Println()
	row(headings...)
	fmt.Println("|" + strings.Repeat("---|", len(headings)))
	return row
}

func millis(d time.Duration) string {
	decimals := 0
	if d < time.Millisecond {
		decimals = 2
	} else if d < 100*time.Millisecond {
		decimals = 1
	}
	return strconv.FormatFloat(d.Seconds()*1000, 'f', decimals, 64) + " ms"
}

func mebibytes(n float64) string { return fmt.Sprintf("%.0f MiB", n) }

func ratio[T time.Duration | float64](a, b T) string {
	return fmt.Sprintf("%.2f×", float64(a)/float64(b))
}

// median runs a measurement once to warm up, and then rounds times.
func median[T time.Duration | float64](rounds int, measure func() T) T {
	measure()
	results := make([]T, rounds)
	for i := range results {
		results[i] = measure()
	}
	slices.Sort(results)
	return results[rounds/2]
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

func medianTime(rounds int, work func()) time.Duration {
	return median(rounds, func() time.Duration { return timed(work) })
}

// peakMemory is the most that a process has had resident, in MiB. It needs Linux.
func peakMemory(b *testing.B, p *testkit.Process) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	assert.NoError(b, err)
	_, figure, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(figure, &kibibytes)
	assert.NoError(b, err)
	return kibibytes / 1024
}
