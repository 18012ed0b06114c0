package judge_test

import (
	"testing"

	"github.com/featreg/featreg/internal/judge"
	"github.com/featreg/featreg/models"
)

func TestOneKeyIsEnoughToBeWorseButOnlyAValueClears(t *testing.T) {
	for counts, want := range map[models.ReplayCounts]judge.Answer{
		{Keys: 200, Same: 199, Lost: 1}:                judge.Worse,
		{Keys: 200, Same: 199, Changed: 1}:             judge.Worse,
		{Keys: 100, Same: 99, Failed: 1, Unread: 100}:  judge.Worse,
		{Keys: 200, Same: 200, Empty: 199}:             judge.NotWorse,
		{Keys: 200, Same: 199, Empty: 199, Gained: 1}:  judge.NotWorse,
		{Keys: 199, Same: 199, Unread: 1}:              judge.NotWorse,
		{}:                                             judge.TooFewReads,
		{Keys: 200, Same: 200, Empty: 190, Moving: 10}: judge.TooFewReads,
		{Keys: 100, Same: 100, Unread: 100}:            judge.TooFewReads,
	} {
		if got := judge.CompareKeys(counts); got != want {
			t.Errorf("%+v: got %d, want %d", counts, got, want)
		}
	}
}
