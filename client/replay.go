package client

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/featreg/featreg/models"
)

// Replay returns the verdict on a change, with a page of its items. The server waits as long as asked, up to five
// minutes, for a replay that is pending.
func (c *Client) Replay(ctx context.Context, id int64, wait time.Duration, w Window) (*models.Replay, error) {
	query := params{"wait": wait.String(), "cursor": w.Cursor, "limit": w.Limit}
	return get[*models.Replay](ctx, c, changePath(id, "/replay"), query.values())
}

// ReplayAgain has a change replayed from the start. [Client.Replay] waits for the verdict.
func (c *Client) ReplayAgain(ctx context.Context, id int64) error {
	return c.do(ctx, request{method: http.MethodPost, path: changePath(id, "/replay")})
}

// AwaitReplayWork waits, for up to 15 s, until a router should ask for a lease. This call and the next two need the
// router role. A [Follower] with a [Replayer] makes them itself.
func (c *Client) AwaitReplayWork(ctx context.Context, router string, wait time.Duration) (bool, error) {
	query := url.Values{"router": {router}, "wait": {wait.String()}}
	notice, err := call[models.ReplayNotice](ctx, c, request{path: "/feed/replay", query: query, once: true})
	return notice.Work, err
}

// LeaseReplayWork asks for work. Its Lease is empty if there is none for this router.
func (c *Client) LeaseReplayWork(ctx context.Context, offer models.ReplayOffer) (*models.ReplayWork, error) {
	r := request{method: http.MethodPost, path: "/feed/replay/lease", body: offer, once: true}
	return call[*models.ReplayWork](ctx, c, r)
}

// ReportReplayWork ends a lease. One that has already ended is refused as [models.Gone].
func (c *Client) ReportReplayWork(ctx context.Context, report models.ReplayReport) error {
	return c.do(ctx, request{method: http.MethodPost, path: "/feed/replay/report", body: report})
}
