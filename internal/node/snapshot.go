package node

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/labstack/echo/v4"

	"github.com/featreg/featreg/internal/server"
	"github.com/featreg/featreg/models"
)

// A snapshot is a tar of a Pebble checkpoint, which holds the Kafka position with the data.
const (
	snapshotPath = "/snapshot"
	snapshotType = "application/x-tar"
	// endMarker is the last entry. A tar that is cut between two files looks whole without it.
	endMarker = "END"
	// stallTimeout is how long either end of a transfer waits for the other.
	stallTimeout = time.Minute
	busyPause    = 2 * time.Second
)

var errPeerBusy = errors.New("it is sending a snapshot to another node")

// snapshot sends one at a time, since each keeps files on the disk that the store has finished with.
func (n *Node) snapshot(c echo.Context, store *Store, _ *operation) error {
	if !n.sending.TryLock() {
		return &refusal{http.StatusTooManyRequests, string(models.Throttled), "this node is sending a snapshot already"}
	}
	defer n.sending.Unlock()
	dir := n.path(outgoingDir)
	defer os.RemoveAll(dir)
	if err := store.db.Checkpoint(dir, pebble.WithFlushedWAL()); err != nil {
		return err
	}
	ctx, cancel := server.UntilShutdown(c.Request().Context())
	defer cancel()
	control := http.NewResponseController(c.Response())
	defer control.SetWriteDeadline(time.Time{}) //nolint:errcheck // it fails only on a connection that is gone
	c.Response().Header().Set(echo.HeaderContentType, snapshotType)
	archive := tar.NewWriter(watchedWriter{c.Response(), func() error {
		return cmp.Or(ctx.Err(), control.SetWriteDeadline(time.Now().Add(stallTimeout)))
	}})
	if err := archive.AddFS(os.DirFS(dir)); err != nil {
		return err
	}
	return cmp.Or(archive.WriteHeader(&tar.Header{Name: endMarker, Mode: 0o600}), archive.Close())
}

// watchedWriter calls before ahead of each write.
type watchedWriter struct {
	out    io.Writer
	before func() error
}

func (w watchedWriter) Write(data []byte) (int, error) {
	if err := w.before(); err != nil {
		return 0, err
	}
	return w.out.Write(data)
}

// warm fills the store's folder from the first peer that gives a whole snapshot. It waits for one that is only busy.
func (n *Node) warm(ctx context.Context) error {
	for {
		var failures []error
		for _, peer := range n.config.WarmFrom {
			n.config.Log.InfoContext(ctx, "asking for a snapshot", "peer", peer.Host)
			err := n.warmFrom(ctx, peer)
			if err == nil {
				n.config.Log.InfoContext(ctx, "warmed from a snapshot", "peer", peer.Host)
				return nil
			}
			failures = append(failures, fmt.Errorf("%s: %w", peer.Host, err))
		}
		if err := errors.Join(failures...); !errors.Is(err, errPeerBusy) {
			return fmt.Errorf("no node gave a snapshot; leave out --warm-from to start empty\n%w", err)
		}
		select {
		case <-time.After(busyPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// warmFrom leaves either a whole store or none.
func (n *Node) warmFrom(ctx context.Context, peer *url.URL) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTimeout, func() { cancel(fmt.Errorf("it sent nothing for %v", stallTimeout)) })
	defer stall.Stop()
	body, err := askForSnapshot(ctx, peer, n.config.WarmToken)
	if err != nil {
		return err
	}
	defer body.Close()

	dir := n.path(incomingDir)
	defer os.RemoveAll(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	alive := watchedWriter{io.Discard, func() error { stall.Reset(stallTimeout); return nil }}
	if err := unpackSnapshot(tar.NewReader(io.TeeReader(body, alive)), dir); err != nil {
		return err
	}
	if err := os.Rename(dir, n.path(storeDir)); err != nil {
		return err
	}
	return syncDir(n.config.Dir)
}

func askForSnapshot(ctx context.Context, peer *url.URL, token string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, peer.JoinPath(snapshotPath).String(), nil)
	if err != nil {
		return nil, err
	}
	if request.Close = true; token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	switch status := response.StatusCode; {
	case status == http.StatusOK && response.Header.Get(echo.HeaderContentType) == snapshotType:
		return response.Body, nil
	case status == http.StatusTooManyRequests:
		err = errPeerBusy
	case status == http.StatusUnauthorized:
		err = errors.New("--warm-token must be its --require-token")
	case status == http.StatusServiceUnavailable:
		err = errors.New("it is not ready itself")
	default:
		err = fmt.Errorf("it answered %s, and not with a snapshot", response.Status)
	}
	return nil, errors.Join(err, response.Body.Close())
}

func unpackSnapshot(archive *tar.Reader, dir string) error {
	for {
		entry, err := archive.Next()
		switch {
		case err != nil:
			return fmt.Errorf("the snapshot broke off: %w", err)
		case entry.Name == endMarker:
			return syncDir(dir)
		case entry.Typeflag != tar.TypeReg || !filepath.IsLocal(entry.Name) || entry.Name != filepath.Base(entry.Name):
			return fmt.Errorf("the snapshot holds %q, which is not one of a store's files", entry.Name)
		}
		if err := saveFile(filepath.Join(dir, entry.Name), archive); err != nil {
			return fmt.Errorf("the snapshot broke off: %w", err)
		}
	}
}

func saveFile(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return cmp.Or(err, file.Sync(), file.Close())
}

func syncDir(path string) error {
	dir, err := vfs.Default.OpenDir(path)
	if err != nil {
		return err
	}
	return cmp.Or(dir.Sync(), dir.Close())
}
