package registry

import (
	"context"

	"github.com/featreg/featreg/internal/state"
	"github.com/featreg/featreg/models"
)

// ReportRouter takes a router's report. If a canary has chosen the router, its refusal of that canary, or a
// jump in its misses or errors, aborts it before the call returns. Anything else is accepted even while
// the database is down.
func (r *Registry) ReportRouter(ctx context.Context, actor state.Actor, sent models.RouterReport) error {
	report, err := r.fleet.Accept(ctx, actor, sent)
	if err != nil {
		return err
	}
	jump, err := r.health.Count(ctx, report)
	if report.Refusal != nil {
		reason := models.Say("the router %s refused it: %s", report.Router, report.Refusal.Reason)
		return r.failCanary(ctx, report.Canary, reason)
	}
	if err == nil && !jump.IsZero() {
		err = r.failCanary(ctx, report.Canary, jump)
	}
	if err != nil {
		// The next report judges again. Refusing this one would have its counts sent twice.
		r.replica.Log().ErrorContext(ctx, "cannot judge a canary by its usage", "change", report.Canary.Change, "error", err)
	}
	return nil
}
