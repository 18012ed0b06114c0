package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/featreg/featreg/models"
)

// outagePause is the time between two tries while the registry does not answer.
const outagePause = 2 * time.Second

// waitFlags are for a command that opens a change.
type waitFlags struct {
	Wait    bool          `help:"Return when the change is published (exit code 0), or rejected or withdrawn (3)."`
	Publish bool          `help:"Wait, and publish the change once it is approved."`
	Timeout time.Duration `placeholder:"1h" help:"Stop waiting after this long (exit code 4). The change stays open."`
}

// open follows the change that a call opens.
func (f *waitFlags) open(ctx context.Context, r *remote, call func() (*models.ChangeDetail, error)) error {
	done := r.progress("Opening the change")
	opened, err := call()
	done()
	if err != nil {
		return err
	}
	r.tell(func(p *printer) {
		p.quote(opened.Description)
		p.problems(opened.Checks)
		p.consumers(opened.Consent.Teams, opened.Consent.Total())
	})
	return f.follow(ctx, r, &opened.Change, &opened.Change)
}

// follow reports a change that was just opened, and waits for it if asked to.
// result is what --json prints. It must contain change, which follow keeps up to date.
func (f *waitFlags) follow(ctx context.Context, r *remote, change *models.Change, result any) error {
	printStatus := func(p *printer) { r.status(p, change) }
	if !f.Wait && !f.Publish {
		return r.show(result, printStatus)
	}
	r.tell(printStatus)
	outcome := f.await(ctx, r, change)
	hasFailed := outcome != nil && !errors.Is(outcome, errDeclined) && !errors.Is(outcome, errTimedOut)
	if hasFailed {
		return outcome
	}
	if err := r.show(result, printStatus); err != nil {
		return err
	}
	return outcome
}

// await waits until a change is closed. It outlasts restarts of the registry, since a review may take hours.
func (f *waitFlags) await(ctx context.Context, r *remote, change *models.Change) error {
	done := r.progress(fmt.Sprintf("Waiting for change %d", change.ID))
	defer done()
	if f.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, f.Timeout, errTimedOut)
		defer cancel()
	}
	for change.Status.IsOpen() {
		err := r.retryThroughOutage(ctx, func() error { return f.advance(ctx, r, change) })
		switch {
		case err == nil:
			continue
		case errors.Is(context.Cause(ctx), errTimedOut):
			return errTimedOut
		case ctx.Err() != nil:
			return fmt.Errorf("stopped waiting; change %d stays open", change.ID)
		default:
			return err
		}
	}
	if change.Status != models.Published {
		return errDeclined
	}
	return nil
}

// retryThroughOutage repeats a call for as long as the registry does not answer it, and tells each new cause once.
func (r *remote) retryThroughOutage(ctx context.Context, call func() error) error {
	try := func() (struct{}, error) {
		err := call()
		if err != nil && !isOutage(err) {
			return struct{}{}, backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	lastCause := ""
	tellCause := func(err error, _ time.Duration) {
		if err.Error() != lastCause {
			lastCause = err.Error()
			r.tell(func(p *printer) { p.line("Still waiting, despite: %s", err) })
		}
	}
	_, err := backoff.Retry(ctx, try,
		backoff.WithBackOff(backoff.NewConstantBackOff(outagePause)),
		backoff.WithMaxElapsedTime(0), // no limit
		backoff.WithNotify(tellCause),
	)
	return err
}

// advance waits until a change is closed, or publishes it once that is due.
func (f *waitFlags) advance(ctx context.Context, r *remote, change *models.Change) error {
	_, err := r.AwaitChange(ctx, change.ID, func(current *models.ChangeDetail) bool {
		*change = current.Change
		isDue := f.Publish && change.Status == models.Approved
		return isDue || !change.Status.IsOpen()
	})
	if err != nil {
		return err
	}
	if !change.Status.IsOpen() {
		return nil
	}
	_, publishErr := r.Publish(ctx, change.ID, models.Publication{Version: change.Version})
	current, err := r.Change(ctx, change.ID)
	if err != nil {
		return err
	}
	*change = current.Change
	if change.Status != models.Approved {
		return nil // it has moved on, even if someone else was quicker and this publish was refused
	}
	return publishErr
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
	address := r.changeURL(change.ID)
	p.line("Change %d is %s (%s): %s", change.ID, change.Standing.Label(), tallyWords(change.Tally), address)
}
