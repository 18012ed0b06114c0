package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/featreg/featreg/client"
	"github.com/featreg/featreg/internal/terminal"
	"github.com/featreg/featreg/models"
)

// longestReplayWait is how long one request waits for a replay. Proxies allow that much.
const longestReplayWait = 30 * time.Second

type replayCommand struct {
	changeArg
	Last    bool          `help:"Show the last verdict, and do not replay the change again."`
	Limit   int           `default:"50" help:"How many items to show, up to 1000. The most worrying come first."`
	Timeout time.Duration `default:"5m" help:"Stop waiting after this long (exit code 4)."`
	remoteFlags
}

func (c *replayCommand) Run(ctx context.Context, r *remote) error {
	done := r.progress(fmt.Sprintf("Replaying change %d", c.Change))
	replay, err := c.replay(ctx, r)
	done()
	if err != nil {
		return err
	}
	if err := r.show(replay, func(p *printer) { p.replay(c.Change, replay) }); err != nil {
		return err
	}
	switch {
	case replay.Counts[models.ReplayPending] > 0:
		return errTimedOut
	case replay.Verdict == models.ReplayDiffers:
		return errFound
	}
	return nil
}

// replay shows the last verdict to someone who may not ask for a new one, and for a change that has left review.
func (c *replayCommand) replay(ctx context.Context, r *remote) (*models.Replay, error) {
	window := client.Window{Limit: c.Limit}
	replay, err := r.Replay(ctx, c.Change, 0, window)
	if err != nil {
		return nil, err
	}
	isPending := replay.Counts[models.ReplayPending] > 0
	if !c.Last && replay.Can.Repeat {
		if err := r.ReplayAgain(ctx, c.Change); err != nil {
			return nil, err
		}
		isPending = true
	}
	deadline := time.Now().Add(c.Timeout)
	for isPending {
		left := max(0, time.Until(deadline).Round(time.Millisecond))
		replay, err = r.Replay(ctx, c.Change, min(left, longestReplayWait), window)
		if err != nil {
			return nil, err
		}
		isPending = left > 0 && replay.Counts[models.ReplayPending] > 0
	}
	return replay, nil
}

func (p *printer) replay(change int64, replay *models.Replay) {
	headline := fmt.Sprintf("Change %d, version %d: %s", change, replay.Version, replay.Verdict)
	switch replay.Verdict {
	case models.ReplayDiffers:
		p.coloured(terminal.Red, "%s", headline)
	case models.ReplaySame:
		p.coloured(terminal.Green, "%s", headline)
	default:
		p.coloured(terminal.Yellow, "%s", headline)
	}
	if replay.Total == 0 {
		p.line("  %s", replay.Summary)
		return
	}
	for _, set := range replay.Sets {
		for _, sentence := range set.Sentences {
			p.line("  %s", sentence)
		}
	}
	rows := [][]string{{"ITEM", "NAME", "VERDICT", "KEYS", "SAME", "CHANGED", "LOST", "GAINED", "FAILED"}}
	for _, item := range replay.Items {
		rows = append(rows, replayRow(&item))
		if item.Verdict == models.ReplaySame {
			continue
		}
		for _, sentence := range item.Sentences {
			p.line("  %s", sentence)
		}
	}
	p.line("")
	p.table(rows)
	if more := replay.Total - len(replay.Items); more > 0 {
		p.line("and %d more", more)
	}
	p.afterReplay(change, replay)
}

func replayRow(item *models.ReplayItem) []string {
	verdict := string(item.Verdict)
	if item.Accepted {
		verdict += ", accepted"
	}
	row := []string{item.Message().String(), item.Title, verdict}
	for _, count := range [...]int{item.Keys, item.Same, item.Changed, item.Lost, item.Gained, item.Failed} {
		if item.Keys == 0 {
			row = append(row, "-")
			continue
		}
		row = append(row, number(int64(count)))
	}
	return row
}

// afterReplay says what a verdict means for publishing.
func (p *printer) afterReplay(change int64, replay *models.Replay) {
	if !replay.Advice.IsZero() {
		p.line("To test it: %s.", replay.Advice)
	}
	for _, acceptance := range replay.Acceptances {
		p.line("Accepted by %s, %s:", acceptance.By, localTime(acceptance.At))
		p.quote(acceptance.Reason)
	}
	switch {
	case !replay.Blocker.IsZero():
		p.line("It cannot be published like this. A reviewer can accept it with:")
		p.line("  featreg approve %d --seen %d --differences %s --accept REASON",
			change, replay.Version, replay.Unaccepted)
	case replay.Exemption != "" && replay.Unaccepted != "":
		p.line("The change ends an incident, so its replay does not hold it.")
	}
}
