package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/featreg/featreg/models"
)

// longestUptakeWait is how long one request waits for the fleet. Proxies allow that much.
const longestUptakeWait = 30 * time.Second

// fleetWaitFlags are for a command that publishes.
type fleetWaitFlags struct {
	Wait    bool          `help:"Return when every router in contact has the release (exit code 0), or the others have refused it (3)."`
	Timeout time.Duration `default:"5m" help:"Stop waiting after this long (exit code 4). The release stays published."`
}

// published is the result of a command that publishes.
type published struct {
	models.Release
	// NextStage is the scheduled change that holds the rest of a staged publish.
	NextStage int64          `json:"next_stage,omitempty"`
	Uptake    *models.Uptake `json:"uptake,omitempty"`
}

// publish makes a call that publishes, and says how far the release has spread if asked to wait.
func (f *fleetWaitFlags) publish(ctx context.Context, r *remote, call func() (models.Release, error)) error {
	done := r.progress("Publishing")
	release, err := call()
	done()
	if err != nil {
		return err
	}
	// From here on the release stands, so it is shown whatever else fails.
	result := published{Release: release}
	// outcome is what the command ends with, once the release is shown.
	rollout, outcome := r.Rollout(ctx, release.ChangeID)
	if outcome == nil {
		result.NextStage = rollout.NextStage
	}
	if f.Wait {
		outcome = f.awaitUptake(ctx, r, &result)
	}
	if err := r.show(result, func(p *printer) { r.printPublished(p, result) }); err != nil {
		return err
	}
	return outcome
}

func (r *remote) printPublished(p *printer, result published) {
	r.status(p, &models.Change{ID: result.ChangeID, Status: models.Published, Revision: result.Revision})
	if next := result.NextStage; next != 0 {
		p.line("That is one stage. The rest is scheduled as change %d: %s", next, r.changeURL(next))
	}
	if result.Uptake != nil {
		p.uptake(*result.Uptake)
	}
}

// awaitUptake waits until every router has applied or refused a release. It keeps the latest count in the result.
func (f *fleetWaitFlags) awaitUptake(ctx context.Context, r *remote, result *published) error {
	done := r.progress(fmt.Sprintf("Waiting for routers to apply revision %d", result.Revision))
	defer done()
	deadline := time.Now().Add(f.Timeout)
	for {
		left := max(0, time.Until(deadline).Round(time.Millisecond))
		uptake, err := r.Uptake(ctx, result.Revision, min(left, longestUptakeWait))
		if err == nil {
			result.Uptake = &uptake
		}
		switch {
		case ctx.Err() != nil:
			return errors.New("stopped waiting; the release stays published")
		case err != nil && isOutage(err) && left > 0:
			continue // the client has already paused between its own tries
		case err != nil:
			return err
		case uptake.Complete():
			return nil
		case uptake.Settled():
			return errDeclined
		case left == 0:
			return errTimedOut
		}
	}
}

type publishCommand struct {
	changeArg
	Emergency string `placeholder:"REASON" help:"Publish without approval, as an admin. The release is flagged until someone else reviews it."`
	Staged    bool   `help:"Publish sources and features now, and registrations one reload interval later; deletes the other way round."`
	fleetWaitFlags
	remoteFlags
}

func (c *publishCommand) Run(ctx context.Context, r *remote) error {
	if c.Staged {
		if err := r.confirmStages(ctx, c.Change); err != nil {
			return err
		}
	}
	publication := models.Publication{Emergency: c.Emergency != "", Reason: c.Emergency, Staged: c.Staged}
	return c.publish(ctx, r, func() (models.Release, error) { return r.Publish(ctx, c.Change, publication) })
}
