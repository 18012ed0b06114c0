package judge_test

import (
	"testing"

	"github.com/featreg/featreg/internal/judge"
	"github.com/featreg/featreg/internal/testkit/assert"
	"github.com/featreg/featreg/models"
)

func TestADifferenceMustBeBothLargeAndCertain(t *testing.T) {
	type reads = models.Outcomes
	worse := func(outcome models.ReadOutcome) judge.Verdict {
		return judge.Verdict{Answer: judge.Worse, Outcome: outcome}
	}
	fine := judge.Verdict{Answer: judge.NotWorse}
	unknown := judge.Verdict{Answer: judge.TooFewReads}
	keys, minutes := judge.SameKeys(), judge.SameMinutes()
	for name, c := range map[string]struct {
		standard      judge.Standard
		before, after reads
		want          judge.Verdict
	}{
		"no reads": {standard: keys, want: unknown},
		"19 keys":  {standard: keys, before: reads{Reads: 19}, after: reads{Reads: 19, Misses: 19}, want: unknown},
		"the same": {
			standard: keys, before: reads{Reads: 200, Misses: 190}, after: reads{Reads: 200, Misses: 190}, want: fine,
		},
		"an increase": {
			standard: keys, before: reads{Reads: 200, Errors: 200}, after: reads{Reads: 200, Misses: 9}, want: fine,
		},
		"a tenth lost": {
			standard: keys, before: reads{Reads: 200}, after: reads{Reads: 200, Misses: 20},
			want: worse(models.ReadMissing),
		},
		"a sparse feature goes dark": {
			standard: keys, before: reads{Reads: 200, Misses: 190}, after: reads{Reads: 200, Misses: 200},
			want: worse(models.ReadMissing),
		},
		"its only value is lost": {
			standard: keys, before: reads{Reads: 200, Misses: 199}, after: reads{Reads: 200, Misses: 200},
			want: unknown,
		},
		"its few values cannot be converted": {
			standard: keys, before: reads{Reads: 200, Misses: 190},
			after: reads{Reads: 200, Misses: 190, Unconvertible: 10}, want: worse(models.ReadUnconvertible),
		},
		"errors are not taken for misses": {
			standard: keys, before: reads{Reads: 200}, after: reads{Reads: 200, Errors: 200},
			want: worse(models.ReadFailed),
		},
		"a small shift in millions of reads": {
			standard: minutes, before: reads{Reads: 9e6, Misses: 1e6}, after: reads{Reads: 9e6, Misses: 2e6},
			want: fine,
		},
		"three large calls fail": {
			standard: minutes, before: reads{Reads: 9000, Calls: 90},
			after: reads{Reads: 2000, Errors: 300, Calls: 20, EmptyCalls: 3}, want: unknown,
		},
		"a few batches of a sparse feature find nothing": {
			standard: minutes, before: reads{Reads: 9000, Misses: 8500, Calls: 90},
			after: reads{Reads: 2000, Misses: 2000, Calls: 20, EmptyCalls: 20}, want: worse(models.ReadMissing),
		},
		"as most of its batches always did": {
			standard: minutes, before: reads{Reads: 9000, Misses: 8500, Calls: 90, EmptyCalls: 85},
			after: reads{Reads: 2000, Misses: 2000, Calls: 20, EmptyCalls: 20}, want: unknown,
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := c.standard.Compare(c.before, c.after)
			assert.Equal(t, judge.Verdict{Answer: got.Answer, Outcome: got.Outcome}, c.want)
		})
	}
}
