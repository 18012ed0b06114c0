package replays

import (
	"context"
	"slices"

	"github.com/featreg/featreg/internal/i18n"
	"github.com/featreg/featreg/models"
	"github.com/featreg/featreg/views/ui"
)

// How much of a verdict fits in a side column.
const (
	ItemsInPanel     = 3
	setsInPanel      = 3
	sentencesInPanel = 2
)

// HasMore reports whether a verdict has more than its panel shows.
func HasMore(replay *models.Replay) bool {
	isLong := func(set models.ReplaySet) bool { return len(set.Sentences) > sentencesInPanel }
	return replay.Total > ItemsInPanel || replay.TotalSets > setsInPanel || slices.ContainsFunc(replay.Sets, isLong)
}

// IsWorthShowing reports whether a replay that is over has left anything to show.
func IsWorthShowing(replay *models.Replay) bool {
	return replay.Total > 0 || len(replay.Acceptances) > 0
}

// IsUntested reports whether a change alters reads for which there is no evidence.
func IsUntested(replay *models.Replay) bool {
	return replay.Verdict == models.ReplayUntested && (replay.Total > 0 || !replay.Advice.IsZero())
}

// verdictWords gives only "same" the tone of a pass.
func verdictWords(ctx context.Context, verdict models.ReplayVerdict) (string, ui.Tone) {
	switch verdict {
	case models.ReplayDiffers:
		return i18n.T(ctx, "Differs"), ui.Danger
	case models.ReplayPending:
		return i18n.T(ctx, "Replaying"), ui.Info
	case models.ReplaySame:
		return i18n.T(ctx, "Same"), ui.OK
	default:
		return i18n.T(ctx, "Untested"), ui.Warn
	}
}

func countsOf(item *models.ReplayItem) []int {
	return []int{item.Keys, item.Same, item.Changed, item.Lost, item.Gained, item.Failed}
}

// countLabels are in the order of [countsOf].
func countLabels(ctx context.Context) []string {
	return []string{
		i18n.T(ctx, "Keys"),
		i18n.T(ctx, "Same"),
		i18n.T(ctx, "Other value"),
		i18n.T(ctx, "Lost"),
		i18n.T(ctx, "Gained"),
		i18n.T(ctx, "Failed"),
	}
}
