package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/featreg/featreg/models"
)

// outagePause is how long a wait leaves a registry alone that does not answer.
const outagePause = 2 * time.Second

// waitFlags are for a command that opens a change.
type waitFlags struct {
	Wait    bool          `help:"Return when the change is published (exit code 0), or rejected or withdrawn (3)."`
	Publish bool          `help:"Wait, and publish the change once it is approved."`
	Timeout time.Duration `placeholder:"1h" help:"Stop waiting after this long (exit code 4). The change stays open."`
}

// open follows the change that a call opens.
func (f *waitFlags) open(ctx context.Context, r *remote, call func() (*models.ChangeDetail, error)) error {
	opened, err := during(r, "Opening the change", call)
	if err != nil {
		return err
	}
	r.tell(func(p *printer) {
		p.quote(opened.Description)
		p.problems(opened.Checks)
	})
	return f.follow(ctx, r, &opened.Change, &opened.Change)
}

// follow reports a change that was just opened, and waits for it if asked to. result is
// what scripts get; it holds change, which follow keeps up to date.
func (f *waitFlags) follow(ctx context.Context, r *remote, change *models.Change, result any) error {
	var outcome error
	if f.Wait || f.Publish {
		r.tell(func(p *printer) { r.status(p, change) })
		outcome = f.await(ctx, r, change)
		if _, isOutcome := errors.AsType[exitError](outcome); outcome != nil && !isOutcome {
			return outcome
		}
	}
	if err := r.show(result, func(p *printer) { r.status(p, change) }); err != nil {
		return err
	}
	return outcome
}

// await outlasts restarts of the registry, since a review may take hours.
func (f *waitFlags) await(ctx context.Context, r *remote, change *models.Change) error {
	defer r.progress(fmt.Sprintf("Waiting for change %d", change.ID))()
	if f.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, f.Timeout, errTimedOut)
		defer cancel()
	}
	for told := ""; change.Status.IsOpen(); {
		switch err := f.advance(ctx, r, change); {
		case err == nil:
		case errors.Is(context.Cause(ctx), errTimedOut):
			return errTimedOut
		case ctx.Err() != nil:
			return fmt.Errorf("stopped waiting; change %d stays open", change.ID)
		case !isOutage(err):
			return err
		default:
			if err.Error() != told {
				told = err.Error()
				r.tell(func(p *printer) { p.line("Still waiting, despite: %s", err) })
			}
			select {
			case <-ctx.Done():
			case <-time.After(outagePause):
			}
		}
	}
	if change.Status != models.Published {
		return errDeclined
	}
	return nil
}

// advance waits until a change is closed, or publishes it once that is due.
func (f *waitFlags) advance(ctx context.Context, r *remote, change *models.Change) error {
	_, err := r.AwaitChange(ctx, change.ID, func(current *models.ChangeDetail) bool {
		*change = current.Change
		return !change.Status.IsOpen() || f.Publish && change.Status == models.Approved
	})
	if err != nil || !change.Status.IsOpen() {
		return err
	}
	_, refused := r.Publish(ctx, change.ID, models.Publication{Version: change.Version})
	current, err := r.Change(ctx, change.ID)
	if err != nil {
		return err
	}
	if *change = current.Change; change.Status != models.Approved { // someone else may have been quicker
		return nil
	}
	return refused
}

func isOutage(err error) bool {
	code := models.CodeOf(err)
	return code == "" || code == models.Unavailable || code == models.Throttled
}

// status says in a line where a change is.
func (r *remote) status(p *printer, change *models.Change) {
	if change.Status == models.Published {
		p.line("Change %d is published as revision %d.", change.ID, change.Revision)
		return
	}
	p.line("Change %d is %s (%s): %s", change.ID, change.Status.Label(), tallyWords(change.Tally), r.changeURL(change.ID))
}
