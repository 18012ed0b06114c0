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
	// feedPatience is three of the server's heartbeats. A connection that is quiet for longer is dead.
	feedPatience = 45 * time.Second
	pollWait     = "30s"
)

var errQuiet = errors.New("the registry has sent nothing for too long")

// Snapshot returns the published catalog once. It needs the router role. To stay current, use [Client.Follow].
func (c *Client) Snapshot(ctx context.Context) (*Catalog, error) {
	return c.snapshot(ctx, request{}, nil, feedPatience)
}

// Report tells the fleet what a router serves. A [Follower] does that itself.
func (c *Client) Report(ctx context.Context, report models.RouterReport) error {
	return c.do(ctx, request{method: http.MethodPost, path: "/feed/report", body: report, once: true})
}

// asRouter starts a request of a follower's, which does its own repeating.
func asRouter(id models.RouterIdentity) request {
	return request{query: url.Values{"router": {id.Name}, "label": id.Labels.Pairs()}, header: http.Header{}, once: true}
}

// snapshot returns held, which may be nil, if that is current.
func (c *Client) snapshot(ctx context.Context, r request, held *Catalog, patience time.Duration) (fresh *Catalog, err error) {
	if r.path = "/feed/snapshot"; held != nil {
		r.header = http.Header{"If-None-Match": {`W/"` + held.Cursor.String() + `"`}}
	}
	err = c.listen(ctx, r, patience, func(status int, body io.Reader) error {
		if status == http.StatusNotModified && held != nil {
			fresh = held
			return nil
		}
		var data bytes.Buffer
		if _, err = data.ReadFrom(body); err == nil {
			fresh, err = decodeSnapshot(data.Bytes())
		}
		return err
	})
	return fresh, err
}

// poll passes on the next delta, or nil if none came in time.
func (c *Client) poll(ctx context.Context, r request, after models.Cursor, receive func(delta []byte) error) error {
	r.path, r.query["after"], r.query["wait"] = "/feed/watch", []string{after.String()}, []string{pollWait}
	return c.listen(ctx, r, feedPatience, func(status int, body io.Reader) error {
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
	r.path, r.query["after"] = "/feed/watch", []string{after.String()}
	r.header.Set("Accept", "text/event-stream")
	r.header.Set("Accept-Encoding", "identity") // a proxy that compresses holds events back
	return c.listen(ctx, r, feedPatience, func(_ int, body io.Reader) error {
		var data []byte
		for lines := bufio.NewReader(body); ; {
			line, err := lines.ReadBytes('\n')
			if err != nil {
				return err
			}
			if text, isData := bytes.CutPrefix(line, []byte("data:")); isData {
				data = append(data, text...)
			} else if len(bytes.TrimRight(line, "\r\n")) == 0 {
				if err := receive(data); err != nil {
					return err
				}
				data = nil
			}
		}
	})
}

// listen makes a request, and gives it up whenever it has to wait longer than patience for the server.
func (c *Client) listen(ctx context.Context, r request, patience time.Duration, read func(status int, body io.Reader) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(errQuiet) })
	defer watchdog.Stop()
	response, err := c.open(ctx, r)
	if err == nil {
		defer response.Body.Close()
		err = read(response.StatusCode, &watchedReader{response.Body, watchdog, patience})
	}
	if err != nil {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return err
	}
	return nil
}

// watchedReader runs its watchdog only during a read, so a slow callback is not taken for a dead server.
type watchedReader struct {
	io.Reader
	watchdog *time.Timer
	patience time.Duration
}

func (r *watchedReader) Read(buffer []byte) (int, error) {
	r.watchdog.Reset(r.patience)
	defer r.watchdog.Stop()
	return r.Reader.Read(buffer)
}
