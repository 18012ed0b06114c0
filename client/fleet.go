package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"

	"github.com/featreg/featreg/models"
)

func fleetParams(filter models.RouterFilter) params {
	return params{"state": string(filter.State), "q": filter.Text}
}

// Fleet returns a page of routers, with the counts of the whole fleet.
func (c *Client) Fleet(ctx context.Context, filter models.RouterFilter, w Window) (models.Fleet, error) {
	query := fleetParams(filter)
	query["cursor"] = w.Cursor
	query["limit"] = w.Limit
	return get[models.Fleet](ctx, c, "/fleet", query.values())
}

// Routers yields the routers that match, the most worrying first.
func (c *Client) Routers(ctx context.Context, filter models.RouterFilter) iter.Seq2[models.Router, error] {
	return all[models.Router](ctx, c, "/fleet", fleetParams(filter))
}

// ForgetRouter takes a router out of the fleet, until it reports again.
func (c *Client) ForgetRouter(ctx context.Context, name string) error {
	return c.do(ctx, request{method: http.MethodDelete, path: "/fleet/" + url.PathEscape(name)})
}

// Uptake says how far a release has spread. The server waits as long as asked, up to
// five minutes, for each router to apply or refuse it.
func (c *Client) Uptake(ctx context.Context, revision int64, wait time.Duration) (models.Uptake, error) {
	return get[models.Uptake](ctx, c, releasePath(revision, "/uptake"), url.Values{"wait": {wait.String()}})
}
