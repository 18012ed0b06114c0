package client

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/featreg/featreg/models"
)

const (
	// feedTimeout is three of the server's heartbeats. A connection that is quiet for longer is dead.
	feedTimeout = 45 * time.Second
	pollWait    = "30s"
	// setsHeader asks for feature sets. An older registry ignores it, whereas it would refuse an unknown parameter.
	setsHeader = "Featreg-Sets"
	watchPath  = "/feed/watch"
)

var errSilent = errors.New("the registry has sent nothing for too long")

// Snapshot returns the published catalog once. It needs the router role. To stay current, use [Client.Follow].
func (c *Client) Snapshot(ctx context.Context) (*Catalog, error) {
	return c.snapshot(ctx, request{}, nil, feedTimeout)
}

// SnapshotWithSets is [Client.Snapshot] with the feature sets too, as for [FollowOptions.Sets].
func (c *Client) SnapshotWithSets(ctx context.Context) (*Catalog, error) {
	return c.snapshot(ctx, request{header: http.Header{setsHeader: {"true"}}}, nil, feedTimeout)
}

// Report tells the fleet what a router serves. A [Follower] does that itself.
func (c *Client) Report(ctx context.Context, report models.RouterReport) error {
	return c.do(ctx, request{method: http.MethodPost, path: "/feed/report", body: report, once: true})
}

// asRouter starts a request to the feed in a router's name. It is tried once: the follower repeats it.
func (f *Follower) asRouter() request {
	query := url.Values{"router": {f.id.Name}, "label": f.id.Labels.Pairs()}
	header := http.Header{}
	if f.opts.Sets {
		header.Set(setsHeader, "true")
	}
	return request{query: query, header: header, once: true}
}

// snapshot fetches the catalog. If held, which may be nil, is still current, it returns that.
func (c *Client) snapshot(ctx context.Context, r request, held *Catalog, timeout time.Duration) (*Catalog, error) {
	r.path = "/feed/snapshot"
	if held != nil {
		r.header.Set("If-None-Match", `W/"`+held.Cursor.String()+`"`)
	}
	var current *Catalog
	err := c.listen(ctx, r, timeout, func(status int, body io.Reader) (err error) {
		if status == http.StatusNotModified && held != nil {
			current = held
			return nil
		}
		current, err = decodeSnapshot(body)
		return err
	})
	return current, err
}

// poll passes on the next delta, or nil if none came in time.
func (c *Client) poll(ctx context.Context, r request, after models.Cursor, receive func(delta []byte) error) error {
	r.path = watchPath
	r.query.Set("after", after.String())
	r.query.Set("wait", pollWait)
	return c.listen(ctx, r, feedTimeout, func(status int, body io.Reader) error {
		if status == http.StatusNoContent {
			return receive(nil)
		}
		delta, err := io.ReadAll(body)
		if err != nil {
			return err
		}
		return receive(delta)
	})
}

// stream passes on each delta, and nil for each heartbeat, until something fails.
func (c *Client) stream(ctx context.Context, r request, after models.Cursor, receive func(delta []byte) error) error {
	r.path = watchPath
	r.query.Set("after", after.String())
	r.header.Set("Accept", "text/event-stream")
	r.header.Set("Accept-Encoding", "identity") // a proxy that compresses holds events back
	return c.listen(ctx, r, feedTimeout, func(_ int, body io.Reader) error {
		return readEvents(body, receive)
	})
}

// readEvents passes on the data of each server-sent event, which a blank line ends.
func readEvents(body io.Reader, receive func(data []byte) error) error {
	lines := bufio.NewReader(body)
	var data []byte
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return err
		}
		if text, isData := bytes.CutPrefix(line, []byte("data:")); isData {
			data = append(data, text...)
			continue
		}
		if len(bytes.TrimRight(line, "\r\n")) > 0 { // an id or a comment
			continue
		}
		if err := receive(data); err != nil {
			return err
		}
		data = nil
	}
}

// listen makes a request, and gives it up if the server is silent for longer than timeout at any point.
func (c *Client) listen(
	ctx context.Context, r request, timeout time.Duration, read func(status int, body io.Reader) error,
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(timeout, func() { cancel(errSilent) })
	defer watchdog.Stop()
	response, err := c.open(ctx, r)
	if err != nil {
		return causeOf(ctx, err)
	}
	defer response.Body.Close()
	body := &watchedReader{Reader: response.Body, watchdog: watchdog, timeout: timeout}
	return causeOf(ctx, read(response.StatusCode, body))
}

// causeOf replaces the error of a request that was cancelled with the reason for that.
func causeOf(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// watchedReader runs its watchdog only during a read, so a slow callback is not taken for a dead server.
type watchedReader struct {
	io.Reader
	watchdog *time.Timer
	timeout  time.Duration
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	r.watchdog.Reset(r.timeout)
	defer r.watchdog.Stop()
	return r.Reader.Read(buffer)
}
