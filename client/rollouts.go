package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/featreg/featreg/models"
)

// Rollouts lists the canaries and schedules, halted ones included.
func (c *Client) Rollouts(ctx context.Context) ([]models.Rollout, error) {
	return list[models.Rollout](ctx, c, "/rollouts", nil)
}

// Rollout says how a change can be rolled out, and how its canary or schedule stands.
func (c *Client) Rollout(ctx context.Context, change int64) (*models.RolloutDetail, error) {
	return get[*models.RolloutDetail](ctx, c, changePath(change, "/rollout"), nil)
}

// StartCanary sends an approved change to some routers, or gives its running canary another audience.
func (c *Client) StartCanary(
	ctx context.Context, change int64, canary models.NewCanary,
) (*models.RolloutDetail, error) {
	return post[*models.RolloutDetail](ctx, c, changePath(change, "/canary"), canary)
}

// PromoteCanary publishes a change, unless its canary has been aborted.
func (c *Client) PromoteCanary(ctx context.Context, change int64) (models.Release, error) {
	return post[models.Release](ctx, c, changePath(change, "/canary/promote"), nil)
}

// AbortCanary takes a change back from its routers. It stays approved.
func (c *Client) AbortCanary(ctx context.Context, change int64, comment string) (*models.RolloutDetail, error) {
	return post[*models.RolloutDetail](ctx, c, changePath(change, "/canary/abort"), params{"comment": comment})
}

// Schedule has an approved change published at a time.
func (c *Client) Schedule(
	ctx context.Context, change int64, schedule models.NewSchedule,
) (*models.RolloutDetail, error) {
	return post[*models.RolloutDetail](ctx, c, changePath(change, "/schedule"), schedule)
}

// Unschedule cancels a change's schedule.
func (c *Client) Unschedule(ctx context.Context, change int64) (*models.RolloutDetail, error) {
	r := request{method: http.MethodDelete, path: changePath(change, "/schedule")}
	return call[*models.RolloutDetail](ctx, c, r)
}

// Freezes lists the freeze windows that hold now or will later.
func (c *Client) Freezes(ctx context.Context) ([]models.Freeze, error) {
	return list[models.Freeze](ctx, c, "/freezes", nil)
}

// AddFreeze sets a freeze window.
func (c *Client) AddFreeze(ctx context.Context, freeze models.NewFreeze) (models.Freeze, error) {
	return post[models.Freeze](ctx, c, "/freezes", freeze)
}

// DeleteFreeze lifts a freeze window.
func (c *Client) DeleteFreeze(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodDelete, path: fmt.Sprintf("/freezes/%d", id)})
}
