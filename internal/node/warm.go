package node

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/featreg/featreg/internal/outbound"
)

const busyPeerPause = 2 * time.Second

var errPeerBusy = errors.New("it is sending a snapshot to another node")

// warm fills the store's folder with another node's snapshot. It keeps asking while a peer is only busy.
func (n *Node) warm(ctx context.Context) error {
	askPeers := func() (struct{}, error) {
		err := n.warmFromAny(ctx)
		if errors.Is(err, errPeerBusy) {
			return struct{}{}, err
		}
		return struct{}{}, backoff.Permanent(err)
	}
	pauses := backoff.NewConstantBackOff(busyPeerPause)
	if _, err := backoff.Retry(ctx, askPeers, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0)); err != nil {
		return fmt.Errorf("no node gave a snapshot; leave out --warm-from to start empty\n%w", err)
	}
	return nil
}

// warmFromAny stops at the first peer that gives a whole snapshot. Its error has each peer's failure.
func (n *Node) warmFromAny(ctx context.Context) error {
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
	return errors.Join(failures...)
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
		return fmt.Errorf("create a folder for the snapshot: %w", err)
	}
	if err := unpackSnapshot(tar.NewReader(stallReader{in: body, stall: stall}), dir); err != nil {
		return err
	}
	if err := os.Rename(dir, n.path(storeDir)); err != nil {
		return fmt.Errorf("make the snapshot the store: %w", err)
	}
	return syncDir(n.config.Dir)
}

// stallReader restarts a timer whenever data arrives.
type stallReader struct {
	in    io.Reader
	stall *time.Timer
}

func (r stallReader) Read(buffer []byte) (int, error) {
	n, err := r.in.Read(buffer)
	if n > 0 {
		r.stall.Reset(stallTimeout)
	}
	return n, err
}

func askForSnapshot(ctx context.Context, peer *url.URL, token string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, peer.JoinPath(snapshotPath).String(), nil)
	if err != nil {
		return nil, fmt.Errorf("build the request: %w", err)
	}
	request.Close = true // no second request follows
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	client := http.Client{CheckRedirect: outbound.NoRedirects}
	response, err := client.Do(request)
	if err != nil {
		return nil, outbound.WithoutURL(err)
	}
	if err := checkIsSnapshot(response); err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response.Body, nil
}

func checkIsSnapshot(response *http.Response) error {
	switch status := response.StatusCode; {
	case status == http.StatusOK && response.Header.Get("Content-Type") == snapshotType:
		return nil
	case status == http.StatusTooManyRequests:
		return errPeerBusy
	case status == http.StatusUnauthorized:
		return errors.New("--warm-token must be its --require-token")
	case status == http.StatusServiceUnavailable:
		return errors.New("it is not ready itself")
	default:
		return fmt.Errorf("it answered %s, and not with a snapshot", response.Status)
	}
}

func unpackSnapshot(archive *tar.Reader, dir string) error {
	for {
		entry, err := archive.Next()
		if err != nil {
			return fmt.Errorf("the snapshot broke off: %w", err)
		}
		if entry.Name == endMarker {
			return syncDir(dir)
		}
		isPlainName := filepath.IsLocal(entry.Name) && entry.Name == filepath.Base(entry.Name)
		if entry.Typeflag != tar.TypeReg || !isPlainName {
			return fmt.Errorf("the snapshot holds %q, which is not one of a store's files", entry.Name)
		}
		if err := saveFile(filepath.Join(dir, entry.Name), archive); err != nil {
			return fmt.Errorf("the snapshot broke off: %w", err)
		}
	}
}

func saveFile(path string, content io.Reader) (err error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.Sync()
}

func syncDir(path string) error {
	dir, err := vfs.Default.OpenDir(path)
	if err != nil {
		return fmt.Errorf("open %s: %w", path, err)
	}
	defer dir.Close()
	if err := dir.Sync(); err != nil {
		return fmt.Errorf("flush %s to the disk: %w", path, err)
	}
	return nil
}
