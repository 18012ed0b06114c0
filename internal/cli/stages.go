package cli

import (
	"context"
	"errors"
)

// confirmStages says so if publishing a change in stages would open a gap in which reads find nothing.
// It then asks a person whether to go on. A script goes on.
func (r *remote) confirmStages(ctx context.Context, change int64) error {
	rollout, err := r.Rollout(ctx, change)
	if err != nil {
		return err
	}
	if rollout.StagingGap.IsZero() {
		return nil
	}
	r.tell(func(p *printer) { p.line("Warning: %s.", rollout.StagingGap) })
	if r.con.isInteractive() && !r.con.agrees(ctx, "Go on in stages?") {
		return errors.New("nothing was started; without --staged the change is published at once")
	}
	return nil
}
