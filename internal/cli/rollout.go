package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/featreg/featreg/internal/localtime"
	"github.com/featreg/featreg/models"
)

type canaryCommands struct {
	Start   canaryStartCommand   `cmd:"" help:"Send an approved change to some routers, or give its canary another audience."`
	Promote canaryPromoteCommand `cmd:"" help:"Publish a change, unless its canary was aborted."`
	Abort   canaryAbortCommand   `cmd:"" help:"Take a change back from its routers."`
}

type canaryStartCommand struct {
	changeArg
	Label        []string      `placeholder:"KEY=VALUE" help:"Only routers with this label. Repeat it for several."`
	Percent      int           `placeholder:"N" help:"Only this share of them."`
	PromoteAfter time.Duration `placeholder:"10m" help:"Publish it once they have all served it this long."`
	Staged       bool          `help:"Make the promotion a staged publish."`
	remoteFlags
}

func (c *canaryStartCommand) Run(ctx context.Context, r *remote) error {
	labels, err := models.ParseLabels(c.Label)
	if err != nil {
		return err
	}
	if c.Staged {
		if err := r.confirmStages(ctx, c.Change); err != nil {
			return err
		}
	}
	canary := models.NewCanary{
		Audience:            models.Audience{Labels: labels, Percent: c.Percent},
		PromoteAfterSeconds: int64(math.Ceil(c.PromoteAfter.Seconds())),
		Staged:              c.Staged,
	}
	return r.showRollout(r.StartCanary(ctx, c.Change, canary))
}

type canaryPromoteCommand struct {
	changeArg
	fleetWaitFlags
	remoteFlags
}

func (c *canaryPromoteCommand) Run(ctx context.Context, r *remote) error {
	return c.publish(ctx, r, func() (models.Release, error) { return r.PromoteCanary(ctx, c.Change) })
}

type canaryAbortCommand struct {
	changeArg
	Comment string `help:"Why."`
	remoteFlags
}

func (c *canaryAbortCommand) Run(ctx context.Context, r *remote) error {
	return r.showRollout(r.AbortCanary(ctx, c.Change, c.Comment))
}

type scheduleCommand struct {
	changeArg
	At     string `xor:"when" required:"" placeholder:"TIME" help:"When to publish: \"2030-01-31 09:00\" in this machine's time zone, or RFC 3339."`
	Cancel bool   `xor:"when" required:"" help:"Cancel the schedule, or dismiss a rollout that has ended. The change stays approved."`
	Staged bool   `help:"Make it a staged publish."`
	remoteFlags
}

func (c *scheduleCommand) Run(ctx context.Context, r *remote) error {
	if c.Cancel {
		return r.showRollout(r.Unschedule(ctx, c.Change))
	}
	at, err := parseTime("--at", c.At)
	if err != nil {
		return err
	}
	if c.Staged {
		if err := r.confirmStages(ctx, c.Change); err != nil {
			return err
		}
	}
	return r.showRollout(r.Schedule(ctx, c.Change, models.NewSchedule{At: at, Staged: c.Staged}))
}

func parseTime(flag, text string) (time.Time, error) {
	at, err := localtime.Parse(text, time.Local)
	if errors.Is(err, localtime.ErrNotATime) {
		return at, fmt.Errorf(`%s must be a time such as "2030-01-31 09:00" or 2030-01-31T09:00:00+08:00`, flag)
	}
	if err != nil {
		return at, fmt.Errorf("%s %q is no single time in this machine's zone: %w for daylight saving; "+
			"choose another, or give an offset as in 2030-01-31T09:00:00+08:00", flag, text, err)
	}
	return at, nil
}

func (r *remote) showRollout(detail *models.RolloutDetail, err error) error {
	if err != nil {
		return err
	}
	return r.show(detail, func(p *printer) {
		rollout := detail.Rollout
		switch {
		case rollout == nil:
			p.line("The change has no canary and no schedule.")
		case rollout.State == models.RolloutHalted:
			p.line("The %s of change %d has stopped: %s", rollout.Kind, rollout.ChangeID, rollout.Reason)
		case !rollout.Reason.IsZero():
			p.line("Change %d was put off until %s: %s", rollout.ChangeID, localTime(rollout.DueAt), rollout.Reason)
		case rollout.Standing() == models.StandingFrozen:
			p.line("Change %d is due at %s.", rollout.ChangeID, localTime(rollout.DueAt))
		case rollout.Kind == models.RolloutSchedule:
			p.line("Change %d will be published at %s.", rollout.ChangeID, localTime(rollout.DueAt))
		default:
			p.line("Change %d is a canary on %s, which is %d of the routers: %s",
				rollout.ChangeID, rollout.Summary(), detail.Chosen, r.changeURL(rollout.ChangeID))
		}
		p.freezeAhead(rollout)
		p.canaryEvidence(detail.Evidence)
	})
}

// canaryEvidence takes nil too.
func (p *printer) canaryEvidence(evidence *models.CanaryEvidence) {
	if evidence != nil {
		p.line("Canary: %s.", evidence.Message)
	}
}

// freezeAhead says what a freeze will do to a rollout, which may be nil.
func (p *printer) freezeAhead(rollout *models.Rollout) {
	switch {
	case rollout == nil || rollout.Frozen.IsZero():
		return
	case rollout.Kind == models.RolloutCanary:
		p.line("Its promotion has to wait, because %s.", rollout.Frozen)
	default:
		p.line("Its schedule will be suspended, because %s.", rollout.Frozen)
	}
}
